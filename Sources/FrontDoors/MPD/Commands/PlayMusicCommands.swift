import Model
import Platform
import Services
import Text

/// Nightjar's own commands for what a tap on some music means. Each is one change of the queue.
///
/// MUSIC is `uri URI`, `filter FILTER` or `playlist NAME`.
enum PlayMusicCommands {
    static let all: [Command] = [
        .prepared("addnext", 2...2, using: QueueAdder.self) { queue, call in
            let music = try await lookUpMusic(call)
            return PreparedChange(songCount: music.count) { try queue.addNext(music) }
        },
        .immediate("movenext", 1...1, using: QueueEditor.self) { queue, call in try queue.moveNext(call[0].asEntryID())
        },
        .prepared("playnow", 2...2, using: MusicStarter.self) { starter, call in
            let music = try await lookUpMusic(call)
            return PreparedChange(songCount: music.count) { try starter.playNow(music) }
        },
        .prepared("replacequeue", 0...8, using: MusicStarter.self, replaceQueue),
        .prepared("restorequeue", 1...1, using: MusicStarter.self) { starter, call in
            let undo = try await starter.prepareUndo(UndoID(call[0].asUnsigned()))
            return PreparedChange(songCount: undo.count) {
                try starter.undo(undo)
                call.lines.line("dropped", undo.droppedCount)
            }
        },
    ]

    /// `[MUSIC [shuffle 1 | song URI position POSITION]] [undo ID]`
    @Loop private static func replaceQueue(_ starter: MusicStarter, _ call: CommandCall) async throws -> PreparedChange
    {
        @Loop func report(_ undo: UndoID?) {
            if let undo { call.lines.line("undo", undo.number) }
        }
        var rest = call.arguments
        let earlier = try rest.takeOption("undo").map { UndoID(try $0.asUnsigned()) }
        guard !rest.isEmpty else {
            return PreparedChange(songCount: 0) { report(starter.clearQueue(continuing: earlier)) }
        }

        let first = try firstSong(from: rest)
        let music = try await lookUpMusic(call)
        return PreparedChange(songCount: music.count) {
            report(try starter.replaceQueue(with: music, first: first, continuing: earlier))
        }
    }

    /// From `MUSIC` and what follows it.
    private static func firstSong(from arguments: [Bytes]) throws -> MusicStarter.First {
        switch arguments.count {
        case 2:
            return .top
        case 4 where arguments[2] == "shuffle":
            return try arguments[3].asBoolean() ? .random : .top
        case 6 where arguments[2] == "song" && arguments[4] == "position":
            return .song(URI(arguments[3]), seenAt: try arguments[5].asUnsigned())
        default:
            throw Failure(.argument, "Expected [MUSIC [shuffle 1 | song URI position POSITION]] [undo ID]")
        }
    }

    /// The music that the first two arguments name. This takes the permission to add.
    @Loop private static func lookUpMusic(_ call: CommandCall) async throws -> FoundMusic {
        let source: MusicSource =
            switch call[0] {
            case "uri": .songOrFolder(call[1].asFolder)
            case "filter": .query(try [call[1]].asQuery(folding: .exact))
            case "playlist": .playlist(URI(call[1]), window: .everything)
            default: throw Failure(.argument, "Expected uri, filter or playlist, not \"\(call[0])\"")
            }
        return try await call.use(QueueAdder.self).lookUp(source)
    }
}
