import Model
import Platform
import Playback
import Services
import Text

/// Showing the queue. Each command takes a snapshot in its turn, and streams it once the turn is over.
enum QueueListingCommands {
    static let all: [Command] = [
        .immediate("playlist", 0...0, using: PlayerReader.self, showURIs),
        .immediate("playlistinfo", 0...1, using: PlayerReader.self) { player, call in
            try show(player.queue.existing(call.range(at: 0)), of: player.queue, call)
        },
        .immediate("playlistid", 0...1, using: PlayerReader.self) { player, call in
            let queue = player.queue
            guard let id = try call[optional: 0]?.asEntryID() else {
                return try show(queue.entries.indices, of: queue, call)
            }
            try show([queue.position(of: id)], of: queue, call)
        },
        .immediate("playorder", 0...1, using: PlayerReader.self) { player, call in
            let queue = player.queue
            let order = queue.positionsInPlayOrder
            call.lines.line("total", queue.count)
            if let place = queue.current.flatMap(order.firstIndex) { call.lines.line("current", place) }
            try show(order.within(call.range(at: 0)), of: queue, call)
        },
        .immediate("plchanges", 1...2, using: PlayerReader.self) { player, call in
            try show(changedPositions(in: player.queue, call), of: player.queue, call)
        },
        .immediate("plchangesposid", 1...2, using: PlayerReader.self, showChangedIDs),
        .immediate("playlistfind", 1...Command.many, using: PlayerReader.self) { player, call in
            try search(player.queue.entries, for: call.arguments.asQuery(folding: .exact), call)
        },
        .immediate("playlistsearch", 1...Command.many, using: PlayerReader.self) { player, call in
            try search(player.queue.entries, for: call.arguments.asQuery(folding: call.searchFolding), call)
        },
    ]

    /// `VERSION [START:END]`
    @Loop private static func changedPositions(in queue: Queue, _ call: CommandCall) throws -> LazyFilterSequence<
        Range<Int>
    > {
        let knownVersion = UInt32(truncatingIfNeeded: try call[0].asInteger(in: -1...Bytes.openEnd))
        return queue.changes(since: knownVersion, in: try call.range(at: 1))
    }

    @Loop private static func show(_ positions: some Sequence<Int>, of queue: Queue, _ call: CommandCall) throws {
        let rows = QueueRows(at: positions, of: queue.entries)
        call.reply.postpone(rows: rows.heldCount) { [songs = try call.songs] in try await songs.write(rows) }
    }

    @Loop private static func showChangedIDs(_ player: PlayerReader, _ call: CommandCall) throws {
        let rows = QueueRows(at: try changedPositions(in: player.queue, call), of: player.queue.entries)
        let lines = call.lines
        call.reply.postpone(rows: rows.heldCount) {
            try await call.reply.stream(rows) { row in
                lines.line("cpos", row.position)
                lines.line("Id", row.entry.id)
            }
        }
    }

    @Loop private static func showURIs(_ player: PlayerReader, _ call: CommandCall) {
        let rows = QueueRows(at: player.queue.entries.indices, of: player.queue.entries)
        call.reply.postpone(rows: rows.heldCount) {
            try await call.songs.write(rows, song: \.entry.reference) { row, song, lines in
                lines.output.append("\(row.position):" as Bytes)
                lines.line("file", song.uri)
            }
        }
    }

    @Loop private static func search(_ entries: QueueEntries, for query: SongQuery, _ call: CommandCall) throws {
        call.reply.postpone(rows: entries.count) { [songs = try call.songs] in
            let positions = try await call.use(LibraryReader.self).positions(matching: query, in: entries)
            try await songs.write(QueueRows(at: positions, of: entries))
        }
    }
}
