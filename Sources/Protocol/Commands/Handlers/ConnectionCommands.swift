import Model
import Platform
import Wire

extension Command {
    static let connectionCommands: [Command] = [
        Command("ping", [], 0...0, .immediate { _, _ in }),
        Command("close", [], 0...many, .alone { session, _ in session.isClosed = true }),
        Command("kill", .admin, 0...many, .alone { session, _ in session.kill() }),
        Command("password", [], 1...1, .alone { try await $0.authenticate($1[0]) }),
        Command("idle", .read, 0...many, .alone { try $0.idle(awaiting: $1) }),
        Command(
            "binarylimit", [], 1...1,
            .alone { $0.binaryLimit = min(try $1[0].asInteger(in: 64...Int(Int32.max)), 8 << 20) }),
        Command("tagtypes", [], 0...many, .immediate { try $0.tagTypes($1) }),
        Command("protocol", [], 0...many, .immediate { try $0.protocolFeatures($1) }),
    ]
}

extension Session {
    private static let hidePlaylistsFeature: Bytes = "hide_playlists_in_root"

    fileprivate func kill() {
        isClosed = true
        services.shutDown()
    }

    fileprivate func authenticate(_ password: Bytes) async throws {
        permissions = try await services.gate.check(password, from: peer, holding: permissions)
        hasGivenPassword = true
    }

    fileprivate func idle(awaiting names: [Bytes]) throws {
        var wanted: Subsystems = names.isEmpty ? .all : []
        for name in names {
            guard let subsystem = Subsystems(named: name) else {
                throw Failure(.argument, "Unrecognized idle event: \(name)")
            }
            wanted.insert(subsystem)
        }
        awaited = wanted
        lastPicture = nil
    }

    fileprivate func tagTypes(_ arguments: [Bytes]) throws {
        let available = services.settings.tags
        func show(_ tags: TagSet) { for tag in tags.tags { lines.line("tagtype", tag.protocolName) } }
        guard let verb = arguments.first else { return show(shownTags) }
        try Self.checkOperands(of: arguments, takenBy: ["enable", "disable", "reset"])
        let named = TagSet(tags: try arguments.dropFirst().map { try $0.asTag() }).intersection(available)
        switch verb {
        case "available": show(available)
        case "all": shownTags = available
        case "clear": shownTags = []
        case "enable": shownTags.formUnion(named)
        case "disable": shownTags.subtract(named)
        case "reset": shownTags = named
        default: throw Failure(.argument, "Unknown sub command")
        }
    }

    fileprivate func protocolFeatures(_ arguments: [Bytes]) throws {
        guard let verb = arguments.first else {
            if hidesPlaylistsInRoot { lines.line("feature", Self.hidePlaylistsFeature) }
            return
        }
        try Self.checkOperands(of: arguments, takenBy: ["enable", "disable"])
        guard arguments.dropFirst().allSatisfy({ $0.lowercasedASCII == Self.hidePlaylistsFeature }) else {
            throw Failure(.argument, "Unknown protocol feature")
        }
        switch verb {
        case "available": lines.line("feature", Self.hidePlaylistsFeature)
        case "all", "enable": hidesPlaylistsInRoot = true
        case "clear", "disable": hidesPlaylistsInRoot = false
        default: throw Failure(.argument, "Unknown sub command")
        }
    }

    private static func checkOperands(of arguments: [Bytes], takenBy verbs: [Bytes]) throws {
        guard verbs.contains(arguments[0]) != (arguments.count > 1) else { return }
        throw Failure(.argument, arguments.count > 1 ? "Too many arguments" : "Not enough arguments")
    }
}
