import Catalog
import Model
import Platform
import Services
import Text

/// Nightjar's own listings, for clients that fetch only the part of a list that is in view.
enum PageCommands {
    static let all: [Command] = [
        page("listartists", of: .artists),
        page("listalbums", of: .albums),
        page("listsongs", of: .songs),
    ]

    /// `[FILTER] [sort TYPE] [window START:END]`
    private static func page(_ name: Bytes, of kind: BrowsePage.Kind) -> Command {
        .alone(name, 0...Command.many, using: LibraryReader.self) { library, call in
            var rest = call.arguments
            let window = try rest.takeWindow()
            let order = try rest.takeOption("sort")?.asSortOrder()
            let query = SongQuery(filter: try rest.asOptionalFilter(folding: .exact), order: order, window: window)
            let page = try await library.page(of: kind, matching: query)
            call.lines.line("total", page.total)
            guard kind != .songs else { return try await call.songs.write(page.items.map(\.song)) }

            let shownTags: [Tag] = kind == .albums ? [.album, .date] : []
            try await call.songs.write(page.items, song: \.reference) { item, firstSong, lines in
                lines.line("file", firstSong.uri)
                if !item.artist.isEmpty { lines.line("AlbumArtist", item.artist) }
                for tag in shownTags {
                    if let value = firstSong.tags[tag] { lines.line(named: tag.protocolName, value) }
                }
                lines.count(item.count)
            }
        }
    }
}
