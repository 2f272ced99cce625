import Model
import Platform
import Services

/// The commands that concern a client's own connection.
enum ConnectionCommands {
    /// The one option that a command such as `protocol` turns on and off.
    private struct Switch {
        /// The key of its line in a reply.
        let key: StaticString
        let name: Bytes
        let refusal: String
    }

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
        .immediate("protocol", 0...Command.many) { call in
            try change(&call.session.hidesPlaylistsInRoot, as: hidePlaylists, call)
        },
        .immediate("stringnormalization", 0...Command.many) { call in
            try change(&call.session.stripsDiacritics, as: stripDiacritics, call)
        },
    ]

    private static let largestBinaryLimit: Int = 8 << 20
    private static let hidePlaylists: Switch = Switch(
        key: "feature", name: "hide_playlists_in_root", refusal: "Unknown protocol feature")
    private static let stripDiacritics: Switch = Switch(
        key: "stringnormalization", name: "strip_diacritics", refusal: "Unknown string normalization")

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
        case "all": session.shownTags.formUnion(available.subtracting(.later))
        case "clear": session.shownTags = []
        case "enable": session.shownTags.formUnion(named)
        case "disable": session.shownTags.subtract(named)
        case "reset": session.shownTags = named
        default: throw Failure(.argument, "Unknown sub command")
        }
    }

    @Loop private static func change(_ isOn: inout Bool, as option: Switch, _ call: CommandCall) throws {
        guard let verb = call.arguments.first else {
            if isOn { call.lines.line(option.key, option.name) }
            return
        }
        try checkOperands(of: call, takenBy: ["enable", "disable"])
        guard call.arguments.dropFirst().allSatisfy({ $0.lowercasedASCII == option.name }) else {
            throw Failure(.argument, option.refusal)
        }
        switch verb {
        case "available": call.lines.line(option.key, option.name)
        case "all", "enable": isOn = true
        case "clear", "disable": isOn = false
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
