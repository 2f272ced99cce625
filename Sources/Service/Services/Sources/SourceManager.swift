import Model
import Platform
import Scanning
import Sources
import UserData

/// Keeps the sources' settings. A change is saved, then takes effect, and then a scan catches up with it.
@Loop final class SourceManager {
    static let mountPointBusy: Failure = Failure(.argument, "Mount point busy")
    private static let sourceLimit: Int = 256
    private static let pickLimit: Int = 100_000

    private let configured: [Source]
    private let store: SourceSettingsStore
    private let sources: SourceMap
    private let scans: ScanScheduler
    private let events: EventBus
    private var settings: SourceSettings
    /// What cancelling each import would go back to.
    private var picksBeforeJob: [ScanJobID: [URI: Bool]] = [:]
    private var lastChange: Task<Void, any Error>?

    init(configured: [Source], store: SourceSettingsStore, sources: SourceMap, scans: ScanScheduler, events: EventBus)
        async throws
    {
        self.configured = configured
        self.store = store
        self.sources = sources
        self.scans = scans
        self.events = events
        settings = try await store.load()
        publish()
    }

    /// The sources whose import was interrupted.
    var awaitingScan: [URI] { sources.all.map(\.name).filter { settings[$0].awaitsScan } }

    func mount(_ name: URI, at folder: FilePath, importsAll: Bool) async throws {
        try await change { [sources] settings in
            guard sources.source(named: name) == nil else { throw Self.mountPointBusy }
            guard !sources.all.contains(where: { $0.path == folder }) else {
                throw Failure(.argument, "This storage is already mounted")
            }
            guard sources.all.count < Self.sourceLimit else {
                throw Failure(.argument, "There are \(Self.sourceLimit) sources already")
            }
            var entry = SourceSettings.Entry()
            entry.mountedPath = folder
            entry.importsAll = importsAll
            // The index may still remember a scan of an earlier mount.
            entry.awaitsScan = true
            settings[name] = entry
        }
        events.announce(.sources)
        scans.schedule([name])
    }

    func unmount(_ name: URI) async throws {
        try await change { [self] settings in
            let source = try source(named: name)
            guard source.isMounted else {
                throw Failure(.argument, "\"\(name)\" comes from the configuration; remove it there")
            }
            settings.entries[name] = nil
            forgetPicks(within: [source.name], in: &settings)
        }
        events.announce(.sources)
        scans.forget(source: name)
        scans.schedule([])
    }

    func set(_ key: Bytes, to value: Bytes, of name: URI) async throws {
        var scopes: [URI] = []
        try await change { [self] settings in
            let source = try source(named: name)
            switch try Source.Setting(key: key, value: value) {
            case .importsAll(let importsAll):
                settings[name].importsAll = importsAll
                settings[name].awaitsScan = true
                if importsAll { forgetPicks(within: [source.name], in: &settings) }
                scopes = [name]
            case .keepsOffline(let keepsOffline):
                settings[name].keepsOffline = keepsOffline
            }
        }
        events.announce(.sources)
        // Even a job without scopes ends by refreshing the offline copies.
        scans.schedule(scopes)
    }

    func pick(_ uris: [URI], isImported: Bool) async throws -> ScanJobID {
        let picksBefore = settings.picks
        try await change { [self] settings in
            forgetPicks(within: Set(uris), in: &settings)
            for uri in uris {
                guard let source = sources.source(of: uri) else { continue }
                settings.picks[uri] = isImported
                settings[source.name].awaitsScan = true
            }
            guard settings.picks.count <= Self.pickLimit else {
                throw Failure(.argument, "More than \(Self.pickLimit) picks; import their folders instead")
            }
        }
        let job = scans.schedule(uris)
        if isImported { picksBeforeJob[job] = picksBefore }
        return job
    }

    func cancelImport() async throws {
        let cancelled = scans.cancelAll()
        guard let earlierPicks = cancelled.compactMap({ picksBeforeJob[$0] }).first else { return }
        let undone = Set(earlierPicks.keys).union(settings.picks.keys).filter { earlierPicks[$0] != settings.picks[$0] }
        try await change { $0.picks = earlierPicks }
        scans.schedule(Array(undone))
    }

    /// Call when no scan job is left, with the sources that were scanned without a fault.
    func noteCaughtUp(with names: Set<URI>) {
        picksBeforeJob = [:]
        guard names.contains(where: { settings[$0].awaitsScan }) else { return }
        Loop.spawn { [self] in
            // If this is not saved, the next start only scans once more.
            try? await change { [scans] settings in
                guard scans.currentJobID == nil else { return }
                for name in names { settings.entries[name]?.awaitsScan = false }
            }
        }
    }

    private func source(named name: URI) throws -> Source {
        guard let source = sources.source(named: name) else { throw Failure(.missing, "No such source: \(name)") }
        return source
    }

    /// The picks of other sources stay, although the named ones lie within the root.
    private func forgetPicks(within uris: Set<URI>, in settings: inout SourceSettings) {
        settings.picks = settings.picks.filter { picked, _ in
            guard let nearest = picked.nearest(among: uris) else { return true }
            return sources.source(of: nearest) != sources.source(of: picked)
        }
    }

    /// Changes take turns, so that each starts from what the last one saved.
    private func change(_ edit: @escaping @Loop (inout SourceSettings) throws -> Void) async throws {
        let task = Loop.spawnThrowing { [self, previous = lastChange] in
            _ = await previous?.result
            var edited = settings
            try edit(&edited)
            try await store.replace(settings, with: edited)
            settings = edited
            publish()
        }
        lastChange = task
        try await task.value
    }

    private func publish() { sources.replaceAll(with: settings.sources(besides: configured), picks: settings.picks) }
}
