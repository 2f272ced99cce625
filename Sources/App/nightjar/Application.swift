import Configuration
import DataFiles
import Discovery
import HTTP
import MPD
import MPRIS
import Model
import Platform
import Services
import Sound
import Systemd
import Takeover
import UserData
import Web

/// The running server: it starts the backend, opens the front doors to it, and takes both down again.
@Loop final class Application {
    /// The descriptors kept for the databases, the music and the log, however many clients there are.
    private static let reservedDescriptors: Int = 128
    /// The most connections to the web port. A browser opens up to six.
    private static let webConnectionLimit: Int = 512
    private nonisolated static let timeToShutDown: TimeSpan = .milliseconds(900)

    private let configuration: Configuration
    private let setup: PrivilegedSetup
    private let configuredOutputs: ConfiguredOutputs
    /// The output that plays when no configured one is left, and what the log will say of it.
    private let automatic: (output: Output, notice: String)?
    private let outputs: [Output]
    /// Holding it keeps the folder locked.
    private let folder: DataFolder
    private let userData: UserDataStore
    private let backend: Backend
    private var trial: TrialWatch?
    private var publisher: AvahiPublisher?
    private var isShuttingDown: Bool = false

    init(_ configuration: Configuration, setup: PrivilegedSetup) async throws {
        self.configuration = configuration
        self.setup = setup
        configuredOutputs = try ConfiguredOutputs(configuration)
        automatic = configuredOutputs.all.isEmpty ? try Output.automatic() : nil
        outputs = automatic.map { [$0.output] } ?? configuredOutputs.all
        folder = try DataFolder(locking: configuration.dataDirectory)
        userData = try UserDataStore(folder: folder)
        backend = try await Backend(
            settings: Self.settings(from: configuration), folder: folder, userData: userData, outputs: outputs)
        backend.onShutDownRequest = shutDown
    }

    func run(signals: Signals) async throws {
        try backend.checkSources()
        try setup.begin()
        try signals.handle { [self] signal in
            // A hang-up asks for a new log file; without one, it means that the terminal has closed.
            if signal == .hangUp && setup.hasLogFile { setup.reopenLog() } else { shutDown() }
        }
        let hasMPDRun = try await takeOverFromMPD()
        try await backend.restorePlayers(paused: configuration.restoresPaused)
        for (name, origin) in configuration.partitions {
            do { try backend.addPartitionIfMissing(PartitionName(name)) } catch {
                Log.warning("\(origin): partition: \(error)")
            }
        }
        try openDoors()
        greet()
        BlockingCheck.begin()
        try backend.startBackgroundWork(scanningAll: hasMPDRun)
        advertise()
        if !isShuttingDown { Systemd.report(.ready) }
    }

    private static func settings(from configuration: Configuration) -> ServerSettings {
        let root = configuration.musicDirectory.map { [Source(name: .root, path: $0)] } ?? []
        return ServerSettings(
            access: configuration.access, limits: configuration.limits, library: configuration.library,
            sound: configuration.sound, listening: configuration.listening, sources: root + configuration.sources,
            playlistFolder: configuration.playlistDirectory, savesAbsolutePaths: configuration.savesAbsolutePaths,
            searchFolding: configuration.searchFolding, sharesPlaylistsWithMPD: configuration.runningMPD != nil)
    }

    /// Returns whether MPD has run since the last start.
    private func takeOverFromMPD() async throws -> Bool {
        let outputs = outputs.map { output in
            MPDMigration.Output(name: output.name, settings: configuration.outputs.first { $0.name == output.name })
        }
        let migration = MPDMigration(
            files: configuration.mpdFiles, runningMPD: configuration.runningMPD, outputs: outputs,
            queueLimit: configuration.limits.queueLength)
        let hasMPDRun = try await migration.takeOver(into: userData)
        trial = try await TrialWatch(after: migration, userData: userData)
        if let trial { backend.willChangeStickers = trial.takeNewStickers }
        return hasMPDRun
    }

    private func openDoors() throws {
        let descriptors = Process.raiseDescriptorLimit()
        let descriptorsForClients = max(descriptors / 2, descriptors - Self.reservedDescriptors)
        let connectionLimit = min(configuration.limits.connections, descriptorsForClients)
        _ = try MPDServer(listeners: setup.listeners, backend: backend, connectionLimit: connectionLimit)
        if !setup.webListeners.isEmpty {
            try openWebPort(connectionLimit: min(connectionLimit, Self.webConnectionLimit))
        }
        if configuration.publishesMPRIS { try MPRISServer.publish(backend) }
    }

    private func openWebPort(connectionLimit: Int) throws {
        do {
            _ = try WebServer(
                listeners: setup.webListeners, hostNames: configuration.web.hostNames, identity: setup.webIdentity,
                backend: backend, connectionLimit: connectionLimit)
        } catch is TLSIdentity.Unusable {
            throw Failure(
                .argument, "web_certificate and web_key must be a certificate and its key, as PEM without a passphrase")
        }
    }

    private func greet() {
        let listeners = setup.listeners
        let origin = setup.hasInheritedListeners ? " (the socket unit's, in place of bind_to_address)" : ""
        Log.info("Listening on \(listeners.map(\.endpoint.description).joined(separator: ", "))\(origin)")
        for output in outputs { Log.info("Output: \(output.name) (\(output.plugin))") }
        if let hint = Listeners.mpcOptions(for: listeners) { Log.info("Try: mpc \(hint)add / && mpc \(hint)play") }
        if let address = Listeners.webAddress(of: setup.webListeners) {
            Log.info("Web player: \(setup.webScheme)://\(address)")
        }
        for warning in configuredOutputs.warnings + configuration.warnings { Log.warning(warning) }
        if let automatic { Log.info(automatic.notice) }
        if !configuration.outputs.isEmpty {
            Thread.start(named: "probe") { [configuredOutputs, enabled = backend.enabledOutputs] in
                if let fault = configuredOutputs.checkForSound(asking: enabled) { Log.error("\(fault)") }
            }
        }
        if let code = backend.authenticator.setupCode, Listeners.publicPort(of: listeners) != nil {
            Log.info("Setup code: \(code) (the password for changing sources from another machine)")
        }
    }

    /// Only what other machines can reach is advertised.
    private func advertise() {
        let offers: [(type: String, port: UInt16?)] = [
            ("_mpd._tcp", Listeners.publicPort(of: setup.listeners)),
            ("_\(setup.webScheme)._tcp", Listeners.publicPort(of: setup.webListeners)),
            // A client takes whichever it finds, so a second one would be no use.
            ("_snapcast._tcp", outputs.compactMap(\.snapcastPortToAdvertise).first),
        ]
        let services = offers.compactMap { offer in offer.port.map { (offer.type, $0) } }
        guard let name = configuration.zeroconfName, !services.isEmpty else { return }
        publisher = AvahiPublisher(name: name, services: services)
    }

    private func shutDown() {
        guard !isShuttingDown else { return }
        isShuttingDown = true
        Systemd.report(.stopping)
        Log.showProgress("")
        // All that was acknowledged is saved already, so a disk that hangs need not be waited for.
        Thread.start(named: "deadline") {
            WakeSignal().wait(upTo: Self.timeToShutDown)
            Process.exit(0)
        }
        Loop.spawn { [self] in
            await backend.shutDown()
            publisher?.withdraw()
            // A thread of its own, since those for files may all hang on a disk.
            try? await WorkerPool(name: "ending").run(setup.end)
            await trial?.lookAtPlayers()
            await userData.close()
            Process.exit(0)
        }
    }
}
