import Artwork
import DBus
import Model
import Platform
import Playback
import Services

/// Shows the default partition to the desktop as an MPRIS player, for media keys and panel applets.
/// The desktop has the permissions of a client on the Unix socket.
@Loop public final class MPRISServer {
    private static let rootInterface: String = "org.mpris.MediaPlayer2"
    private static let playerInterface: String = "org.mpris.MediaPlayer2.Player"

    private let bus: SessionBus
    private let player: PlayerReader
    private let files: FileReader
    private let properties: MPRISProperties
    private var isAnnouncementDue: Bool = false
    /// The entry that last started, unless playback has stopped since.
    private var lastStarted: EntryID?
    /// Whether playback has jumped since the last announcement.
    private var hasJumped: Bool = false

    /// Does nothing where there is no session bus.
    public static func publish(_ backend: Backend) throws {
        guard let bus = SessionBus(path: "/org/mpris/MediaPlayer2") else { return }
        let caller = Caller(peer: .unixSocket, backend: backend)
        guard caller.has(PlayerReader.permission) else {
            return Log.info("Media keys are off. To use them, set local_permissions \"read,add,control\"")
        }
        let server = try MPRISServer(bus: bus, caller: caller)
        let methods = MPRISMethods(caller: caller, player: server.player)
        let playerInterface = BusInterface(
            name: playerInterface, methods: methods.all, properties: server.properties.all, signals: ["Seeked": "x"])
        let name = "\(rootInterface).nightjar"
        try bus.serve([identity, playerInterface], as: name, orElse: "\(name).instance\(Process.id)")
        caller.join(onEvent: server.hear)
        server.announceSoon()
    }

    private init(bus: SessionBus, caller: Caller) throws {
        self.bus = bus
        player = try caller.use(PlayerReader.self, for: "MPRIS")
        files = try caller.use(FileReader.self, for: "MPRIS")
        properties = MPRISProperties(caller: caller, player: player)
        lastStarted = player.status.progress == nil ? nil : player.status.current?.id
    }

    /// The root interface, which says what kind of player this is.
    private static var identity: BusInterface {
        let constants: KeyValuePairs<String, BusValue> = [
            "Identity": .text("Nightjar"),
            "CanQuit": .flag(false),
            "CanRaise": .flag(false),
            "HasTrackList": .flag(false),
            "SupportedUriSchemes": .texts(["file", "http", "https"]),
            "SupportedMimeTypes": .texts(["audio/flac", "audio/mpeg", "audio/ogg", "audio/mp4", "audio/x-wav"]),
        ]
        return BusInterface(
            name: rootInterface, methods: ["Raise", "Quit"].map { BusInterface.Method($0) { _ in } },
            properties: constants.map { name, value in BusInterface.Property(name, value.signature) { value } })
    }

    private func hear(_ event: EventBus.Event) {
        switch event {
        case .changed(let changes):
            if !changes.isDisjoint(with: [.player, .queue, .volume, .options]) { announceSoon() }
        case .playback(let event):
            if isJump(event) { hasJumped = true }
            if case .started = event.kind { lastStarted = event.entry }
            if case .ended(_, .stopped) = event.kind { lastStarted = nil }
        }
    }

    /// Whether playback is elsewhere than the desktop would reckon. It takes a new track to start at zero.
    private func isJump(_ event: PlaybackEvent) -> Bool {
        switch event.kind {
        case .seeked: true
        case .started(let position): position > .zero || event.entry == lastStarted
        case .ended: false
        }
    }

    /// All the news of one turn of the loop makes one announcement.
    private func announceSoon() {
        guard !isAnnouncementDue else { return }
        isAnnouncementDue = true
        Loop.spawn { self.announce() }
    }

    private func announce() {
        isAnnouncementDue = false
        let song = try? player.currentSong()?.uri
        if song != properties.cover?.song { fetchCover(of: song) }
        bus.announceChanges()
        if hasJumped, let elapsed = player.status.progress?.elapsed {
            bus.emit("Seeked", of: Self.playerInterface, [.int64(elapsed.microseconds)])
        }
        hasJumped = false
    }

    /// The cover follows the other metadata, so that a slow disk delays nothing else.
    private func fetchCover(of song: URI?) {
        properties.cover = song.map { ($0, nil) }
        guard let song else { return }
        Loop.spawn { [self] in
            guard let path = try? await files.thumbnail(of: song, edge: nil)?.path, properties.cover?.song == song
            else {
                return
            }
            properties.cover?.path = path
            announceSoon()
        }
    }
}
