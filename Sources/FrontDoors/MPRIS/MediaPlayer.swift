import Commands
import DBus
import Library
import Model
import Platform

/// Shows the default partition to the desktop as an MPRIS player, for media keys and panel applets.
@Loop public final class MediaPlayer {
    nonisolated static let root: Bytes = "org.mpris.MediaPlayer2"
    nonisolated static let player: Bytes = "org.mpris.MediaPlayer2.Player"
    private static let rootProperties: [Bytes: BusValue] = [
        "Identity": .text("Nightjar"), "CanQuit": .flag(false), "CanRaise": .flag(false), "HasTrackList": .flag(false),
        "SupportedUriSchemes": .texts(["file", "http", "https"]),
        "SupportedMimeTypes": .texts(["audio/flac", "audio/mpeg", "audio/ogg", "audio/mp4", "audio/x-wav"]),
    ]

    private let bus: SessionBus
    private let services: Services
    private let mayControl: Bool
    private var announced: (state: PlayerState, properties: [Bytes: BusValue])?
    private var cover: (song: Bytes?, path: Bytes?) = (nil, nil)
    private var (isAnnouncing, hasNews): (Bool, Bool) = (false, false)

    /// Does nothing where there is no session bus.
    public static func publish(_ services: Services) throws {
        guard let bus = SessionBus(path: "/org/mpris/MediaPlayer2") else { return }
        let permissions = services.settings.access.initialPermissions(for: .unixSocket)
        guard permissions.contains(.read) else {
            return Log.info("Media keys are off. To use them, set local_permissions \"read,add,control\"")
        }
        let player = MediaPlayer(bus: bus, services: services, mayControl: permissions.contains(.player))
        let name = "\(root).nightjar"
        try bus.serve(as: name, orElse: "\(name).instance\(Process.id)", answer: player.answer)
        services.events.listen(as: player) { changes, _ in
            if !changes.isDisjoint(with: [.player, .queue, .mixer, .options]) { player.announceSoon() }
        }
        player.announceSoon()
    }

    private init(bus: SessionBus, services: Services, mayControl: Bool) {
        (self.bus, self.services, self.mayControl) = (bus, services, mayControl)
    }

    private func answer(_ call: SessionBus.Call) async throws -> [BusValue] {
        let state = try await state()
        var own = state.properties(cover: state["file"] == cover.song ? cover.path : nil)
        own["Position"] = .int64(state.position)
        let properties = [Self.root: Self.rootProperties, Self.player: own]
        let method = call.method.removing(prefix: "org.freedesktop.DBus.") ?? call.method
        let commands: [Bytes]
        switch (method, call.arguments.first, call.arguments.dropFirst().first, call.arguments.last) {
        case ("Introspectable.Introspect", _, _, _):
            return [.text(Introspection.document(properties: properties))]
        case ("Properties.GetAll", .text(let interface), _, _):
            return [.properties(properties[interface] ?? [:])]
        case ("Properties.Get", .text(let interface), .text(let name), _):
            guard let value = properties[interface]?[name] else {
                throw SessionBus.Refusal("UnknownProperty", "\(interface) has no property \(name)")
            }
            return [.variant(value)]
        case ("Properties.Set", .text(Self.player), .text(let name), .variant(let value)):
            commands = try state.commands(setting: name, to: value)
        case (Self.root + ".Raise", _, _, _), (Self.root + ".Quit", _, _, _):
            commands = []
        default:
            commands = try state.commands(for: method.removing(prefix: Self.player + ".") ?? method, call.arguments)
        }
        try await LocalClient.run(commands, with: services)
        return []
    }

    private func state() async throws -> PlayerState {
        PlayerState(
            fields: try await LocalClient.run(["status", "currentsong"], with: services), mayControl: mayControl)
    }

    private func announceSoon() {
        hasNews = true
        guard !exchange(&isAnnouncing, with: true) else { return }
        Loop.spawn { [self] in
            while exchange(&hasNews, with: false) {
                do { announce(try await state()) } catch { Log.debug("MPRIS: \(error)") }
            }
            isAnnouncing = false
        }
    }

    private func announce(_ state: PlayerState) {
        if state["file"] != cover.song { fetchCover(of: state["file"]) }
        let properties = state.properties(cover: cover.path)
        defer { announced = (state, properties) }
        guard let announced else { return }
        let changed = properties.filter { announced.properties[$0.key] != $0.value }
        if !changed.isEmpty {
            bus.emit(
                "PropertiesChanged", of: "org.freedesktop.DBus.Properties",
                [.text(Self.player), .properties(changed), .texts([])])
        }
        if state.hasJumped(since: announced.state) {
            bus.emit("Seeked", of: Self.player.text, [.int64(state.position)])
        }
    }

    /// The cover follows the other metadata, so that a slow disk delays nothing else.
    private func fetchCover(of song: Bytes?) {
        cover = (song, nil)
        guard let song else { return }
        Loop.spawn { [self] in
            guard let path = try? await services.thumbnails.thumbnail(for: song, edge: nil)?.path, cover.song == song
            else { return }
            cover.path = path
            announceSoon()
        }
    }
}
