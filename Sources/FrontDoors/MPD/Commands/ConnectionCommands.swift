import Model
import Platform
import Services

/// The commands that concern a client's own connection.
enum ConnectionCommands {
    static let all: [Command] = [
        .immediate("ping", 0...0) { _ in },
        .alone("close", 0...Command.many) { call in call.session.isClosed = true },
        .alone("kill", 0...Command.many, using: ServerControl.self) { server, call in
            call.session.isClosed = true
            server.shutDown()
        },
        .alone("password", 1...1) { call in try await call.session.caller.authenticate(password: call[0]) },
        .alone("idle", 0...Command.many, using: PlayerReader.self) { _, call in try idle(call) },
        .alone("binarylimit", 1...1) { call in
            call.session.binaryLimit = min(try call[0].asInteger(in: 64...Int(Int32.max)), largestBinaryLimit)
        },
        .immediate("tagtypes", 0...Command.many, tagTypes),
        .immediate("protocol", 0...Command.many, protocolFeatures),
    ]

    private static let largestBinaryLimit: Int = 8 << 20
    private static let hidePlaylistsFeature: Bytes = "hide_playlists_in_root"

    @Loop private static func idle(_ call: CommandCall) throws {
        var wanted: ChangeKinds = call.arguments.isEmpty ? .all : []
        for name in call.arguments {
            guard let kind = ChangeKinds(subsystem: name) else {
                throw Failure(.argument, "Unrecognized idle event: \(name)")
            }
            wanted.formUnion(kind)
        }
        call.session.idle(awaiting: wanted)
    }

    @Loop private static func tagTypes(_ call: CommandCall) throws {
        let session = call.session
        let available = session.settings.library.tags
        func show(_ tags: TagSet) { for tag in tags.tags { call.lines.line("tagtype", tag.protocolName) } }
        guard let verb = call.arguments.first else { return show(session.shownTags) }
        try checkOperands(of: call, takenBy: ["enable", "disable", "reset"])
        let named = TagSet(tags: try call.arguments.dropFirst().map { try $0.asTag() }).intersection(available)
        switch verb {
        case "available": show(available)
        case "all": session.shownTags = available
        case "clear": session.shownTags = []
        case "enable": session.shownTags.formUnion(named)
        case "disable": session.shownTags.subtract(named)
        case "reset": session.shownTags = named
        default: throw Failure(.argument, "Unknown sub command")
        }
    }

    @Loop private static func protocolFeatures(_ call: CommandCall) throws {
        guard let verb = call.arguments.first else {
            if call.session.hidesPlaylistsInRoot { call.lines.line("feature", hidePlaylistsFeature) }
            return
        }
        try checkOperands(of: call, takenBy: ["enable", "disable"])
        guard call.arguments.dropFirst().allSatisfy({ $0.lowercasedASCII == hidePlaylistsFeature }) else {
            throw Failure(.argument, "Unknown protocol feature")
        }
        switch verb {
        case "available": call.lines.line("feature", hidePlaylistsFeature)
        case "all", "enable": call.session.hidesPlaylistsInRoot = true
        case "clear", "disable": call.session.hidesPlaylistsInRoot = false
        default: throw Failure(.argument, "Unknown sub command")
        }
    }

    /// These verbs must be followed by more arguments, and all others by none.
    @Loop private static func checkOperands(of call: CommandCall, takenBy verbs: [Bytes]) throws {
        let needsOperands = verbs.contains(call[0])
        let hasOperands = call.arguments.count > 1
        guard needsOperands == hasOperands else {
            throw Failure(.argument, hasOperands ? "Too many arguments" : "Not enough arguments")
        }
    }
}
