import Catalog
import Model
import Platform
import Services

/// Browsing by artists, albums and genres.
enum TagMethods {
    static let all: [Method] = [
        Method("getArtists", .query, listArtists),
        Method("getArtist") { call in
            let id = try call.parameters.id("id", as: \.artist)
            let document = call.reply.open("artist")
            let albums = try await call.read { shelves in
                try shelves.cards(ofArtists: [id]).forEach(document.describe)
                return try shelves.albums(of: id)
            }
            try await call.list("album", albums: albums, in: document)
        },
        Method("getAlbum") { call in
            let id = try call.parameters.id("id", as: \.album)
            let document = call.reply.open("album")
            let songs = try await call.read { shelves in
                try shelves.cards(ofAlbums: [id]).forEach(document.describe)
                return try shelves.songs(of: .album(id))
            }
            try await call.list("song", songs: songs, in: document)
        },
        Method("getSong") { call in
            let id = try call.parameters.id("id", as: \.song)
            let document = call.reply.open("song")
            try await call.read { document.describe(try $0.card(ofSong: id)) }
        },
        Method("getGenres") { call in
            let document = call.reply.open("genres")
            try await call.list("genre", call.read { try $0.genres() }, in: document) { genres, _ in
                document.items(genres) { genre in
                    document.integer("songCount", genre.songCount)
                    document.integer("albumCount", genre.albumCount)
                    document.content(genre.name)
                }
            }
        },
        // Notes and pictures come from services on the internet, which this server does not ask.
        emptyInfo("getArtistInfo", "artistInfo"),
        emptyInfo("getArtistInfo2", "artistInfo2"),
        emptyInfo("getAlbumInfo", "albumInfo"),
        emptyInfo("getAlbumInfo2", "albumInfo"),
    ]

    private static func emptyInfo(_ method: Bytes, _ payload: StaticString) -> Method {
        Method(method) { call in
            let item = try call.parameters.id("id", as: \.item)
            _ = try await call.read { try $0.songs(of: item) }
            _ = call.reply.open(payload)
        }
    }

    @Loop private static func listArtists(_ call: Call) async throws {
        let groups = try await call.read { try $0.artistsByLetter() }
        let document = call.reply.open("artists")
        // Sort tags do that job.
        document.text("ignoredArticles", "")
        document.openList("index")
        for group in groups {
            document.openItem()
            document.text("name", group.letter)
            try await call.list("artist", artists: group.items, in: document)
            document.close()
        }
    }
}
