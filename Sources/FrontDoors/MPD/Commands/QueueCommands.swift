import Model
import Platform
import Playback
import Services
import Text

/// Adding to the queue, and editing it.
enum QueueCommands {
    static let all: [Command] = [
        .prepared("add", 1...2, using: QueueAdder.self) { queue, call in
            try await add(to: queue, at: call[optional: 1]) { .songOrFolder(call[0].asFolder) }
        },
        .prepared("addid", 1...2, using: QueueAdder.self) { queue, call in
            try await add(to: queue, at: call[optional: 1], reportingIDTo: call.lines) { .song(URI(call[0])) }
        },
        .prepared("findadd", 1...Command.many, using: QueueAdder.self) { queue, call in
            try await addFound(queue, call, folding: .exact)
        },
        .prepared("searchadd", 1...Command.many, using: QueueAdder.self) { queue, call in
            try await addFound(queue, call, folding: call.searchFolding)
        },
        .prepared("load", 1...3, using: QueueAdder.self) { queue, call in
            let window = try call.range(at: 1)
            return try await add(to: queue, at: call[optional: 2]) { .playlist(URI(call[0]), window: window) }
        },
        .immediate("rangeid", 2...2, using: QueueAdder.self) { queue, call in
            try queue.setRange(call[1].asTimeRange(), of: call[0].asEntryID())
        },
        .immediate("addtagid", 3...3, using: QueueAdder.self) { queue, call in
            try queue.addTag(call[1].asTag(), call[2], to: call[0].asEntryID())
        },
        .immediate("cleartagid", 1...2, using: QueueAdder.self) { queue, call in
            let tags = try call[optional: 1].map { TagSet(tags: [try $0.asTag()]) } ?? .all
            try queue.clearTags(tags, of: call[0].asEntryID())
        },

        .immediate("clear", 0...0, using: QueueEditor.self) { queue, _ in queue.clear() },
        .immediate("delete", 1...1, using: QueueEditor.self) { queue, call in try queue.remove(call[0].asRange()) },
        .immediate("deleteid", 1...1, using: QueueEditor.self) { queue, call in
            try queue.remove(queue.range(ofID: call[0]))
        },
        .immediate("move", 2...2, using: QueueEditor.self) { queue, call in
            try queue.move(call[0].asClosedRange(), to: call[1].asDestination())
        },
        .immediate("moveid", 2...2, using: QueueEditor.self) { queue, call in
            try queue.move(queue.range(ofID: call[0]), to: call[1].asDestination())
        },
        .immediate("swap", 2...2, using: QueueEditor.self) { queue, call in
            try queue.swap(call[0].asUnsigned(), call[1].asUnsigned())
        },
        .immediate("swapid", 2...2, using: QueueEditor.self) { queue, call in
            try queue.swap(queue.position(of: call[0].asEntryID()), queue.position(of: call[1].asEntryID()))
        },
        .immediate("shuffle", 0...1, using: QueueEditor.self) { queue, call in try queue.shuffle(call.range(at: 0)) },
        .immediate("prio", 2...Command.many, using: QueueEditor.self) { editor, call in
            try setPriority(editor, call) { try editor.queue.existing($0.asRange()) }
        },
        .immediate("prioid", 2...Command.many, using: QueueEditor.self) { editor, call in
            let positions = editor.queue.positions(of: call.arguments.dropFirst().compactMap { try? $0.asEntryID() })
            try setPriority(editor, call) { argument in
                guard let position = positions[try argument.asEntryID()] else { throw Failure.noSuchSong }
                return position..<position + 1
            }
        },
    ]

    /// `PRIORITY ENTRIES...`. As in MPD, the arguments before a bad one take effect.
    @Loop private static func setPriority(
        _ editor: QueueEditor, _ call: CommandCall, positions: (Bytes) throws -> Range<Int>
    ) throws {
        let priority = UInt8(try call[0].asUnsigned(upTo: 255))
        var ranges: [Range<Int>] = []
        let reading = Result { for argument in call.arguments.dropFirst() { ranges.append(try positions(argument)) } }
        try editor.setPriority(priority, of: ranges)
        try reading.get()
    }

    /// `FILTER [sort TYPE] [window START:END] [position POSITION]`
    @Loop private static func addFound(_ queue: QueueAdder, _ call: CommandCall, folding: Folding) async throws
        -> PreparedChange
    {
        var rest = call.arguments
        let position = rest.takeOption("position")
        return try await add(to: queue, at: position) { .query(try rest.asQuery(folding: folding)) }
    }

    @Loop private static func add(
        to queue: QueueAdder, at position: Bytes?, reportingIDTo lines: ReplyBuffer? = nil,
        _ source: () throws -> MusicSource
    ) async throws -> PreparedChange {
        let destination = try position?.asDestination() ?? .end
        do {
            let music = try await queue.lookUp(source())
            return PreparedChange(songCount: music.count) {
                if let first = try queue.add(music, at: destination) { lines?.line("Id", first) }
            }
        } catch {
            // MPD reports a bad position before a failed look-up, and a position can be judged only in its turn.
            return PreparedChange(songCount: 0) {
                try queue.check(destination)
                throw error
            }
        }
    }
}

extension QueueEditor {
    fileprivate func range(ofID argument: Bytes) throws -> Range<Int> {
        let position = try position(of: argument.asEntryID())
        return position..<position + 1
    }
}
