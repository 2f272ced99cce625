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

            try await call.songs.write(page.items, song: \.reference) { item, firstSong, lines in
                lines.line("file", firstSong.uri)
                if !item.artist.isEmpty { lines.line("AlbumArtist", item.artist) }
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
}
