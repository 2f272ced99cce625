import Model
import Platform
import Repositories

/// Mounts, settings and picks. A change is saved, then takes effect, and then a scan catches up with it.
@Loop public final class SourceManager {
    private struct Choices: Sendable {
        var sources: [Bytes: SavedSource] = [:]
        var picks: [Bytes: Bool] = [:]

        subscript(name: Bytes) -> SavedSource {
            get { sources[name] ?? SavedSource(name: name) }
            set { sources[name] = newValue }
        }

        mutating func forgetPicks(within uri: Bytes, of source: Source, in all: Sources) {
            picks = picks.filter { !$0.key.isWithin(uri) || all.source(of: $0.key)?.name != source.name }
        }
    }

    private static let sourceLimit: Int = 256
    private static let pickLimit: Int = 100_000

    private let configured: [Source]
    private let sources: Sources
    private let library: Library
    private let importer: Importer
    private let userData: UserData
    private let events: Events
    private var choices: Choices = Choices()
    /// What cancelling each import would go back to.
    private var picksBeforeJob: [Int: [Bytes: Bool]] = [:]
    private var lastChange: Task<Void, Never>?

    public init(
        configured: [Source], sources: Sources, library: Library, importer: Importer, userData: UserData, events: Events
    ) async throws {
        (self.configured, self.sources, self.library) = (configured, sources, library)
        (self.importer, self.userData, self.events) = (importer, userData, events)
        choices = try await userData.read { database in
            let repository = SourceRepository(database)
            return Choices(
                sources: try repository.sources().reduce(into: [:]) { $0[$1.name] = $1 }, picks: try repository.picks())
        }
        publish()
        importer.didCatchUp = { [unowned self] names in
            picksBeforeJob = [:]
            guard names.contains(where: { choices[$0].awaitsScan }) else { return }
            Loop.spawn {
                try? await self.change {
                    for name in names where self.importer.currentJobID == nil { $0.sources[name]?.awaitsScan = false }
                }
            }
        }
    }

    /// The sources whose import was interrupted.
    public var awaitingScan: [Bytes] { sources.all.map(\.name).filter { choices[$0].awaitsScan } }

    /// With `confined`, only a folder below `source_roots` can be mounted.
    public func mount(_ name: Bytes, at path: Bytes, importsAll: Bool, confined: Bool) async throws {
        guard Source.isValid(name: name) else { throw Failure(.argument, "Bad mount point") }
        let folder = try await SourceRoots(sources.settings).folder(at: path, confined: confined)
        let isTaken = try await library.read { try $0.folder(at: name) != nil || $0.songs.id(at: name) != nil }
        try await change { choices in
            guard !self.sources.all.contains(where: { $0.name == name }), !isTaken else {
                throw Failure(.argument, "Mount point busy")
            }
            guard !self.sources.all.contains(where: { $0.path == folder }) else {
                throw Failure(.argument, "This storage is already mounted")
            }
            guard self.sources.all.count < Self.sourceLimit else {
                throw Failure(.argument, "There are \(Self.sourceLimit) sources already")
            }
            choices[name] = SavedSource(name: name)
            (choices[name].mountedPath, choices[name].importsAll) = (folder, importsAll)
            // The index may still remember a scan of an earlier mount.
            choices[name].awaitsScan = true
        }
        events.announce(.mount)
        try importer.update([name], isCapped: false)
    }

    /// Its songs leave the library, but their stickers and dates come back if it is mounted again.
    public func unmount(_ name: Bytes) async throws {
        try await change { choices in
            let source = try self.source(named: name)
            guard source.isMounted else {
                throw Failure(.argument, "\"\(name)\" comes from the configuration; remove it there")
            }
            choices.sources[name] = nil
            choices.forgetPicks(within: name, of: source, in: self.sources)
        }
        events.announce(.mount)
        importer.stopScanning(name)
        try importer.update([], isCapped: false)
    }

    public func set(_ key: Bytes, to value: Bytes, of name: Bytes) async throws {
        try await change { choices in
            var source = try self.source(named: name)
            try source.set(key, to: value)
            if key == "import" {
                choices[name].importsAll = source.importsAll
                choices[name].awaitsScan = true
                if source.importsAll { choices.forgetPicks(within: name, of: source, in: self.sources) }
            } else {
                choices[name].keepsOffline = source.keepsOffline
            }
        }
        events.announce(.mount)
        try importer.update(key == "import" ? [name] : [], isCapped: false)
    }

    /// Returns the id of the job that brings the files in, or takes them out.
    public func pick(_ uris: [Bytes], isImported: Bool) async throws -> Int {
        for uri in uris {
            guard uri.isConfinedPath else { throw Failure(.argument, "Malformed path") }
            let exists = try await sources.workers(for: uri).run { [sources] in
                try !isImported || Files.kind(sources.path(of: uri)) != nil
            }
            guard exists, sources.source(of: uri) != nil else {
                throw Failure(.missing, "No such file or directory: \(uri)")
            }
        }
        let before = choices.picks
        try await change { choices in
            for uri in uris {
                guard let source = self.sources.source(of: uri) else { continue }
                choices.forgetPicks(within: uri, of: source, in: self.sources)
                choices.picks[uri] = isImported
                choices[source.name].awaitsScan = true
            }
            guard choices.picks.count <= Self.pickLimit else {
                throw Failure(.argument, "More than \(Self.pickLimit) picks; import their folders instead")
            }
        }
        let job = try importer.update(uris, isCapped: false)
        if isImported { picksBeforeJob[job] = before }
        return job
    }

    /// Stops all jobs. What an unfinished `import` had picked is unpicked, so that no later update goes on with it.
    public func cancelImport() async throws {
        let cancelled = importer.cancel()
        guard let picks = cancelled.lazy.compactMap({ self.picksBeforeJob[$0] }).first else { return }
        let undone = Set(picks.keys).union(choices.picks.keys).filter { picks[$0] != choices.picks[$0] }
        try await change { $0.picks = picks }
        try importer.update(Array(undone), isCapped: false)
    }

    private func source(named name: Bytes) throws -> Source {
        guard let source = sources.all.first(where: { $0.name == name }) else {
            throw Failure(.missing, "No such source: \(name)")
        }
        return source
    }

    /// Changes take turns, so that each starts from what the last one saved.
    private func change(_ edit: @escaping @Loop (inout Choices) throws -> Void) async throws {
        let previous = lastChange
        let task = Loop.spawn { [self] () -> (any Error)? in
            await previous?.value
            do {
                var edited = choices
                try edit(&edited)
                try await userData.write { [edited] in
                    try SourceRepository($0).replaceAll(sources: Array(edited.sources.values), picks: edited.picks)
                }
                choices = edited
                publish()
                return nil
            } catch {
                return error
            }
        }
        lastChange = Loop.spawn { _ = await task.value }
        if let error = await task.value { throw error }
    }

    private func publish() {
        let mounted = choices.sources.values.sorted { $0.name < $1.name }.compactMap { saved -> Source? in
            guard let path = saved.mountedPath, !configured.contains(where: { $0.name == saved.name }) else {
                return nil
            }
            var source = Source(name: saved.name, path: path)
            source.isMounted = true
            return source
        }
        let list = (configured + mounted).map { source in
            var source = source
            source.importsAll = choices[source.name].importsAll ?? source.importsAll
            source.keepsOffline = choices[source.name].keepsOffline ?? source.keepsOffline
            return source
        }
        sources.state.value = Sources.State(list: list, picks: choices.picks)
    }
}
