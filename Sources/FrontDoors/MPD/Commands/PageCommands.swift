import Catalog
import Model
import Platform
import Services
import Text

/// Nightjar's own listings, for clients that fetch only the part of a list that is in view.
enum PageCommands {
    /// Each has the command `listKIND`.
    private static let kinds: [Bytes: BrowsePage.Kind] = [
        "artists": .names(.albumArtist), "composers": .names(.composer), "genres": .names(.genre), "albums": .albums,
        "songs": .songs,
    ]
    private static let rankings: [Bytes: AlbumList] = [
        "recent": .latestPlayed, "frequent": .mostPlayed, "liked": .starred,
    ]

    static let all: [Command] =
        kinds.map { name, kind in
            .alone("list" + name, 0...Command.many, using: LibraryReader.self) { library, call in
                try await write(library.page(of: kind, matching: query(from: call.arguments)), of: kind, call)
            }
        } + [
            .alone("listletters", 1...Command.many, using: LibraryReader.self, listLetters),
            ranked("topalbums", of: .albums) { shelves, name, window in
                let list = try choose(name, from: rankings)
                return try shelves.page(ofAlbums: shelves.albums(list, window: .everything), window: window)
            },
            ranked("searchalbums", of: .albums) { shelves, text, window in
                try shelves.page(ofAlbums: shelves.searchAlbums(text, window: .everything), window: window)
            },
            ranked("searchartists", of: .names(.albumArtist)) { shelves, text, window in
                try shelves.page(ofArtists: shelves.searchArtists(text, window: .everything), window: window)
            },
        ]

    /// `[FILTER] [sort TYPE] [window START:END]`
    private static func query(from arguments: [Bytes]) throws -> SongQuery {
        var rest = arguments
        let window = try rest.takeWindow()
        let order = try rest.takeOption("sort")?.asSortOrder()
        return SongQuery(filter: try rest.asOptionalFilter(folding: .exact), order: order, window: window)
    }

    private static func choose<Choice>(_ name: Bytes, from choices: [Bytes: Choice]) throws -> Choice {
        guard let choice = choices[name] else {
            throw Failure(.argument, "Expected one of \(choices.keys.sorted().joined(by: ", ")), not \"\(name)\"")
        }
        return choice
    }

    /// `TEXT [window START:END]`
    private static func ranked(
        _ name: Bytes, of kind: BrowsePage.Kind,
        _ find: @escaping @Sendable (Shelves, Bytes, Range<Int>) throws -> BrowsePage
    ) -> Command {
        .alone(name, 1...3, using: ShelfReader.self) { shelves, call in
            var rest = call.arguments
            let window = try rest.takeWindow()
            guard rest.count == 1 else { throw Failure(.argument, "Expected one argument and [window START:END]") }
            try await write(shelves.read { [text = rest[0]] in try find($0, text, window) }, of: kind, call)
        }
    }

    /// `KIND [FILTER] [sort TYPE]`
    @Loop private static func listLetters(_ library: LibraryReader, _ call: CommandCall) async throws {
        let kind = try choose(call[0], from: kinds)
        let places = try await library.letters(of: kind, matching: query(from: Array(call.arguments.dropFirst())))
        try await call.reply.stream(places) { place in
            call.lines.line("letter", place.letter)
            call.lines.line("position", place.position)
        }
    }

    @Loop private static func write(_ page: BrowsePage, of kind: BrowsePage.Kind, _ call: CommandCall) async throws {
        call.lines.line("total", page.total)
        guard kind != .songs else { return try await call.songs.write(page.items.map(\.song)) }

        let nameTag: Tag = if case .names(let tag) = kind { tag } else { .albumArtist }
        try await call.songs.write(page.items, song: \.reference) { item, firstSong, lines in
            lines.line("file", firstSong.uri)
            if !item.name.isEmpty { lines.line(named: nameTag.protocolName, item.name) }
            if let album = item.album {
                if let name = album.name { lines.line("Album", name) }
                if let date = firstSong.tags[.date] { lines.line("Date", date) }
                lines.line("albumid", Int(album.id.number))
            }
            if let id = item.artistID { lines.line("artistid", id.number) }
            lines.count(item.count)
        }
    }
}
