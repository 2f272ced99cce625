import Library
import Model
import Platform
import Repositories
import Text
import Wire

/// Nightjar's own, for clients that fetch only the part of a list that is in view.
extension Command {
    static let shelfCommands: [Command] = [
        Command("listartists", .read, 0...many, .alone { try await $0.list(.artists, $1) }),
        Command("listalbums", .read, 0...many, .alone { try await $0.list(.albums, $1) }),
        Command("listsongs", .read, 0...many, .alone { try await $0.list(.songs, $1) }),
    ]
}

extension Session {
    fileprivate func list(_ kind: Shelf.Kind, _ arguments: [Bytes]) async throws {
        var rest = arguments
        let window = try rest.takeWindow()
        let order = try rest.takeOption("sort")?.asSortOrder()
        let filter = rest.isEmpty ? .everything : try FilterParser.parse(rest, folding: .exact)
        let shelf = try await services.library.read {
            try $0.shelf(of: kind, matching: SongQuery(filter: filter, order: order, window: window))
        }
        lines.line("total", shelf.total)
        guard kind != .songs else { return try await stream(songs: shelf.items.map(\.song)) }
        try await stream(shelf.items) { item, catalog, lines in
            let song = try catalog.song(.library(item.song))
            lines.line("file", uri: song.uri)
            if !item.artist.isEmpty { lines.line("AlbumArtist", item.artist) }
            for tag in kind == .albums ? [Tag.album, .date] : [] {
                if let value = song.tags[tag] { lines.line(named: tag.protocolName, value) }
            }
            lines.count(item.count)
        }
    }
}
