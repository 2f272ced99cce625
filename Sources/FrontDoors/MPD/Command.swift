import Model
import Platform
import Services

/// One row of the command table. A command reads its arguments, calls a service, and writes the reply.
///
/// It needs the permission of the service that it names. There are three kinds:
///
/// - `immediate`: never waits. It reads or changes a player, or the session.
/// - `prepared`: first looks up what it needs, without any effect, and then makes an immediate change.
/// - `alone`: may wait at any point.
///
/// In a command list, a run of immediate and prepared commands takes effect in one turn of the loop, so that no other
/// client sees or disturbs its middle.
struct Command: Sendable {
    enum Action: Sendable {
        case immediate(@Loop (CommandCall) throws -> Void)
        case prepared(@Loop (CommandCall) async throws -> PreparedChange)
        case alone(@Loop (CommandCall) async throws -> Void)
    }

    /// The upper end of an argument count that has none.
    static let many: Int = .max

    /// Dispatch and the `commands` reply both come from here.
    static let all: [Command] = [
        ConnectionCommands.all, ReflectionCommands.all, PlaybackCommands.all, QueueCommands.all,
        QueueListingCommands.all, PlayMusicCommands.all, DatabaseCommands.all, PageCommands.all, FileCommands.all,
        PlaylistCommands.all, StickerCommands.all, OutputCommands.all, MessageCommands.all, SourceCommands.all,
        ListeningCommands.all, KeyCommands.all, DeviceCommands.all, SoundCommands.all,
    ].joined().sorted { $0.name < $1.name }

    static let byName: [Bytes: Command] = all.reduce(into: [:]) { $0[$1.name] = $1 }

    let name: Bytes
    let argumentCounts: ClosedRange<Int>
    /// Empty for one that touches nothing but its own session.
    var permission: Permissions = []
    let action: Action
    /// Whether `commands` shows it. Clients turn features on by that list, so one that cannot work is left out.
    private(set) var isListed: Bool = true

    var unlisted: Command {
        var command = self
        command.isListed = false
        return command
    }

    static func immediate<Used: Service>(
        _ name: Bytes, _ argumentCounts: ClosedRange<Int>, using _: Used.Type,
        _ body: @escaping @Loop (Used, CommandCall) throws -> Void
    ) -> Command {
        let action: Action = .immediate { try body($0.use(Used.self), $0) }
        return Command(name: name, argumentCounts: argumentCounts, permission: Used.permission, action: action)
    }

    static func prepared<Used: Service>(
        _ name: Bytes, _ argumentCounts: ClosedRange<Int>, using _: Used.Type,
        _ body: @escaping @Loop (Used, CommandCall) async throws -> PreparedChange
    ) -> Command {
        let action: Action = .prepared { try await body($0.use(Used.self), $0) }
        return Command(name: name, argumentCounts: argumentCounts, permission: Used.permission, action: action)
    }

    static func alone<Used: Service>(
        _ name: Bytes, _ argumentCounts: ClosedRange<Int>, using _: Used.Type,
        _ body: @escaping @Loop (Used, CommandCall) async throws -> Void
    ) -> Command {
        let action: Action = .alone { try await body($0.use(Used.self), $0) }
        return Command(name: name, argumentCounts: argumentCounts, permission: Used.permission, action: action)
    }

    /// An immediate command that needs no service and no permission.
    static func immediate(
        _ name: Bytes, _ argumentCounts: ClosedRange<Int>, _ body: @escaping @Loop (CommandCall) throws -> Void
    ) -> Command {
        Command(name: name, argumentCounts: argumentCounts, action: .immediate(body))
    }

    /// A command that stands alone, and needs no service and no permission.
    static func alone(
        _ name: Bytes, _ argumentCounts: ClosedRange<Int>, _ body: @escaping @Loop (CommandCall) async throws -> Void
    ) -> Command {
        Command(name: name, argumentCounts: argumentCounts, action: .alone(body))
    }
}

/// The second half of a prepared command.
struct PreparedChange {
    /// How many songs it holds on to until it is made.
    let songCount: Int
    let make: @Loop () throws -> Void
}

/// One command as a client has sent it, and the way to its reply.
@Loop struct CommandCall {
    let session: MPDSession
    let name: Bytes
    /// Their number has been checked against the command's `argumentCounts`.
    let arguments: [Bytes]

    subscript(index: Int) -> Bytes { arguments[index] }
    subscript(optional index: Int) -> Bytes? { index < arguments.count ? arguments[index] : nil }

    /// For writing a few lines.
    var lines: ReplyBuffer { session.reply.buffer }
    /// For writing a line or more for each of many items.
    var reply: Reply { session.reply }

    /// For writing songs of the library.
    var songs: SongWriter {
        get throws { SongWriter(library: try use(LibraryReader.self), reply: reply, shownTags: session.shownTags) }
    }

    func use<Wanted: Service>(_ service: Wanted.Type) throws(Failure) -> Wanted {
        try session.caller.use(service, for: name)
    }
}
