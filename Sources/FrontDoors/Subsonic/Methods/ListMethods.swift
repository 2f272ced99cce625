import Catalog
import Model
import Platform
import Services
import Text

/// Searches, and lists of albums and songs. Many come twice: for apps that browse by folders, and by tags.
enum ListMethods {
    /// How an app browses, which decides the form of albums.
    private enum View { case folders, tags }

    /// The longest page that the protocol allows of some lists.
    private static let pageLimit: Int = 500
    private static let years: ClosedRange<Int> = 1000...9999

    static let all: [Method] = [
        Method("search2") { try await search($0, "searchResult2", by: .folders) },
        Method("search3") { try await search($0, "searchResult3", by: .tags) },
        Method("getAlbumList") { try await listAlbums($0, "albumList", by: .folders) },
        Method("getAlbumList2") { try await listAlbums($0, "albumList2", by: .tags) },
        Method("getStarred") { try await listStarred($0, "starred", by: .folders) },
        Method("getStarred2") { try await listStarred($0, "starred2", by: .tags) },
        Method("getSimilarSongs") { try await listSimilar($0, "similarSongs") },
        Method("getSimilarSongs2") { try await listSimilar($0, "similarSongs2") },
        songList("getRandomSongs", "randomSongs", randomSongs),
        songList("getSongsByGenre", "songsByGenre") { parameters in
            SongQuery(
                filter: .tag(.genre, TextPattern(equalTo: try parameters.required("genre"))),
                window: try parameters.window(count: "count", offset: "offset", usual: 10, limit: pageLimit))
        },
        songList("getTopSongs", "topSongs", topSongs),
    ]

    @Loop private static func search(_ call: Call, _ payload: StaticString, by view: View) async throws {
        let parameters = call.parameters
        let query = parameters["query"]?.trimmed ?? ""
        // Apps sync with an empty query, which some send as two quotes.
        let text = ["", "\"\"", "*"].contains(query) ? nil : query
        let artistWindow = try parameters.window(count: "artistCount", offset: "artistOffset", usual: 20)
        let albumWindow = try parameters.window(count: "albumCount", offset: "albumOffset", usual: 20)
        let songWindow = try parameters.window(count: "songCount", offset: "songOffset", usual: 20)
        let (artists, albums, songs) = try await call.read { shelves in
            (
                try shelves.searchArtists(text, window: artistWindow),
                try shelves.searchAlbums(text, window: albumWindow),
                try shelves.searchSongs(text, window: songWindow)
            )
        }
        let document = call.reply.open(payload)
        try await call.list("artist", artists: artists, in: document)
        try await list(albums, by: view, for: call, in: document)
        try await call.list("song", songs: songs, in: document)
    }

    @Loop private static func listAlbums(_ call: Call, _ payload: StaticString, by view: View) async throws {
        let choice = try albumList(call.parameters)
        let window = try call.parameters.window(count: "size", offset: "offset", usual: 10, limit: pageLimit)
        let albums = try await call.read { try $0.albums(choice, window: window) }
        try await list(albums, by: view, for: call, in: call.reply.open(payload))
    }

    @Loop private static func listStarred(_ call: Call, _ payload: StaticString, by view: View) async throws {
        let starred = try await call.read { try $0.starred() }
        let document = call.reply.open(payload)
        try await call.list("artist", artists: starred.artists, in: document)
        try await list(starred.albums, and: starred.folders, by: view, for: call, in: document)
        try await call.list("song", songs: starred.songs, in: document)
    }

    @Loop private static func listSimilar(_ call: Call, _ payload: StaticString) async throws {
        let item = try call.parameters.id("id", as: \.item)
        let count = try call.parameters.window(count: "count", usual: 50, limit: pageLimit).count
        let songs = try await call.read { try $0.songs(similarTo: item, count: count) }
        try await call.list("song", songs: songs, in: call.reply.open(payload))
    }

    /// The view by tags has no folders.
    @Loop private static func list(
        _ albums: [AlbumID], and folders: [URI] = [], by view: View, for call: Call, in document: Document
    ) async throws {
        switch view {
        case .tags: try await call.list("album", albums: albums, in: document)
        case .folders:
            try await call.list("album", children: albums.map(Child.album) + folders.map(Child.folder), in: document)
        }
    }

    private static func songList(
        _ method: Bytes, _ payload: StaticString, _ makeQuery: @escaping @Sendable (Parameters) throws -> SongQuery
    ) -> Method {
        Method(method) { call in
            let query = try makeQuery(call.parameters)
            try await call.list(
                "song", songs: call.read { try $0.songs(matching: query) }, in: call.reply.open(payload))
        }
    }

    // MARK: From parameters to queries

    private static func albumList(_ parameters: Parameters) throws -> AlbumList {
        func year(_ name: Bytes) throws -> Int { try parameters.require(parameters.integer(name), name) }
        return switch try parameters.required("type") {
        case "alphabeticalByName": .byName
        case "alphabeticalByArtist": .byArtist
        case "random": .random
        case "newest": .newest
        case "highest": .highestRated
        case "frequent": .mostPlayed
        case "recent": .latestPlayed
        case "starred": .starred
        case "byGenre": .genre(try parameters.required("genre"))
        case "byYear": .years(from: try year("fromYear"), to: try year("toYear"))
        default: throw Refusal(.other, "There is no list of this type")
        }
    }

    private static func randomSongs(_ parameters: Parameters) throws -> SongQuery {
        func bound(_ relation: Relation, _ name: Bytes) throws -> Filter? {
            // Apps send zero for no limit.
            guard let year = try parameters.integer(name), year > 0 else { return nil }
            return .tagBound(try TagBound(.date, relation, "\(year.clamped(to: years))"))
        }
        let genre = parameters.text("genre").map { Filter.tag(.genre, TextPattern(equalTo: $0)) }
        return SongQuery(
            filter: .all(try [genre, bound(.atLeast, "fromYear"), bound(.atMost, "toYear")].compactMap(\.self)),
            order: SortOrder(key: .random(seed: .random(in: .min ... .max)), isDescending: false),
            window: try parameters.window(count: "size", usual: 10, limit: pageLimit))
    }

    /// The artist's songs that have been played most here.
    private static func topSongs(_ parameters: Parameters) throws -> SongQuery {
        let name = TextPattern(equalTo: try parameters.required("artist"))
        let wasPlayed = StickerTest(name: CountingSticker.playCount, .bound(.greater, "0"))
        return SongQuery(
            filter: .all([.any([.tag(.artist, name), .tag(.albumArtist, name)]), .record(.sticker(wasPlayed))]),
            order: SortOrder(key: .sticker(name: CountingSticker.playCount), isDescending: true),
            window: try parameters.window(count: "count", usual: 50, limit: pageLimit))
    }
}
