import Commands
import Configuration
import Discovery
import Library
import MPRIS
import Model
import Platform
import Playback
import Server
import Sound
import Takeover
import Web

/// Wires all parts together, and takes them down again.
@Loop final class Application {
    /// For the databases, the music and the log, however many clients there are.
    private static let reservedDescriptors: Int = 128
    /// A browser opens up to six.
    private static let webConnectionLimit: Int = 512
    private nonisolated static let secondsToShutDown: Double = 0.9

    private let configuration: Configuration
    private let folder: DataFolder
    private let launch: Launch
    private let userData: UserData
    private let importer: Importer
    private let partitions: Partitions
    private let events: Events = Events()
    private let library: Library
    private let sources: Sources
    private let outputNotices: [String]
    private var announcer: Announcer?
    private var isShuttingDown: Bool = false

    private var listeners: [Listener] { launch.listeners }

    init(_ configuration: Configuration, launch: Launch) throws {
        (self.configuration, self.launch) = (configuration, launch)
        let outputs = try Self.outputs(for: configuration)
        outputNotices = outputs.notices
        folder = try DataFolder(locking: configuration.dataDirectory)

        sources = Sources(settings: configuration.library, folder: folder)
        userData = try UserData(folder: folder)
        library = Library(folder: folder)
        importer = try Importer(
            folder: folder, userData: userData, library: library, sources: sources, events: events)
        partitions = Partitions(
            outputs: outputs.all, library: library, sources: sources, userData: userData, events: events,
            lengthLimit: configuration.limits.queueLength, sound: configuration.sound)
        importer.didChangeSongs = partitions.apply
    }

    func run(signals: Signals) async throws {
        let root = configuration.musicDirectory.map { [Source(name: "", path: $0)] } ?? []
        let sourceManager = try await SourceManager(
            configured: root + configuration.sources, sources: sources, library: library, importer: importer,
            userData: userData, events: events)
        try checkSources()
        try launch.begin()
        try signals.handle { signal in
            if signal != .hangUp || !self.launch.reopenLog() { self.shutDown() }
        }
        try await takeOverFromMPD()
        try await partitions.restore(paused: configuration.restoresPaused)
        addConfiguredPartitions()

        let settings = Services.Settings(
            access: configuration.access, limits: configuration.limits, tags: configuration.library.tags,
            searchFolding: configuration.searchFolding, savesAbsolutePaths: configuration.savesAbsolutePaths)
        let playlists = StoredPlaylists(
            folder: configuration.playlistDirectory, lengthLimit: configuration.limits.queueLength)
        Loop.spawn { await playlists.removeDrafts() }
        let services = Services(
            settings: settings, events: events, library: library, sources: sources, sourceManager: sourceManager,
            importer: importer, playlists: playlists,
            stickers: Stickers(userData: userData, events: events),
            thumbnails: Thumbnails(folder: folder, library: library, sources: sources), partitions: partitions,
            shutDown: shutDown)
        try openDoors(to: services)

        greet()
        if let code = services.gate.setupCode, Listeners.publicPort(of: listeners) != nil {
            Log.info("Setup code: \(code) (the password for changing sources from another machine)")
        }
        try importer.start(interrupted: sourceManager.awaitingScan)
        if let name = configuration.zeroconfName, let port = Listeners.publicPort(of: listeners) {
            let web = Listeners.publicPort(of: launch.webListeners).map { [("_http._tcp", $0)] } ?? []
            announcer = Announcer(name: name, services: [("_mpd._tcp", port)] + web)
        }
        if !isShuttingDown { launch.serviceManager.report(.ready) }
    }

    private func openDoors(to services: Services) throws {
        let descriptors = Process.raiseDescriptorLimit()
        let connectionLimit = min(
            configuration.limits.connections, max(descriptors / 2, descriptors - Self.reservedDescriptors))
        _ = try Server(listeners: listeners, services: services, connectionLimit: connectionLimit)
        if !launch.webListeners.isEmpty {
            _ = try WebServer(
                listeners: launch.webListeners, hostNames: configuration.web.hostNames, services: services,
                connectionLimit: min(connectionLimit, Self.webConnectionLimit))
        }
        if configuration.publishesMPRIS { try MediaPlayer.publish(services) }
    }

    private func takeOverFromMPD() async throws {
        let outputs = partitions.outputs.map(\.output.name).map { name in
            Takeover.Output(name: name, settings: configuration.outputs.first { $0.name == name })
        }
        try await Takeover(
            files: configuration.mpdFiles, partition: Partitions.defaultName, outputs: outputs,
            queueLimit: configuration.limits.queueLength
        ).runOnce(into: userData)
    }

    private func addConfiguredPartitions() {
        for (name, origin) in configuration.partitions where partitions.player(named: name) == nil {
            do { try partitions.create(name) } catch { Log.warning("\(origin): partition: \(error)") }
        }
        partitions.settle()
    }

    private func greet() {
        let origin = launch.serviceManager.listeners.isEmpty ? "" : " (the socket unit's, in place of bind_to_address)"
        Log.info("Listening on \(listeners.map(\.endpoint.description).joined(separator: ", "))\(origin)")
        for slot in partitions.outputs { Log.info("Output: \(slot.output.name) (\(slot.output.plugin))") }
        if let hint = Listeners.mpcOptions(for: listeners) { Log.info("Try: mpc \(hint)add / && mpc \(hint)play") }
        if let address = Listeners.webAddress(of: launch.webListeners) { Log.info("Web player: \(address)") }
        for notice in outputNotices { Log.info(notice) }
        for slot in partitions.outputs where slot.isEnabled && !configuration.outputs.isEmpty {
            slot.output.checkSoundServer()
        }
        for warning in configuration.warnings { Log.warning(warning) }
    }

    /// A folder that was scanned before may be on a disk that is not there yet; any other is a mistake.
    private func checkSources() throws {
        for source in sources.all where try !source.isMounted && importer.lastScan(of: source) == nil {
            do { _ = try Files.hasVisibleEntries(source.path) } catch {
                throw Failure(.system, "cannot read the music folder \(source.path): \(error.reason)")
            }
        }
    }

    private func shutDown() {
        guard !isShuttingDown else { return }
        isShuttingDown = true
        launch.serviceManager.report(.stopping)
        Log.showProgress("")
        // All that was acknowledged is saved already, so a disk that hangs need not be waited for.
        Thread.start(named: "deadline") {
            WakeSignal().wait(seconds: Self.secondsToShutDown)
            Process.exit(0)
        }
        Loop.spawn { [self] in
            await partitions.shutDown()
            announcer?.withdraw()
            launch.end()
            try? await userData.synchronize()
            Process.exit(0)
        }
    }

    private static func outputs(for configuration: Configuration) throws -> (all: [Output], notices: [String]) {
        let (outputs, notices) = try Check.outputs(in: configuration)
        guard outputs.isEmpty else { return (outputs, notices) }
        let (output, notice) = Output.automatic()
        return ([output], notices + [notice])
    }
}
