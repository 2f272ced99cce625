import Model
import Platform

/// The present sources, and the only translation between the library's URIs and the file system's paths.
public final class SourceMap: Sendable {
    /// What changes when clients mount, unmount and pick.
    private struct State {
        var sources: [Source] = []
        /// As `SourceSettings.picks`.
        var picks: [URI: Bool] = [:]
    }

    /// The kinds of work that each source has threads of its own for, so that a hung source stalls no other.
    public enum Work: String, Sendable {
        /// Reads that a client waits for.
        case files
        case scan
        /// Making offline copies.
        case offline
    }

    /// Names the threads of one source for one kind of work.
    private struct PoolKey: Hashable {
        let work: Work
        let source: FilePath
    }

    public let settings: LibrarySettings
    public let dataFolder: FilePath
    private let state: Locked<State> = Locked(State())
    private let pools: Locked<[PoolKey: WorkerPool]> = Locked([:])

    public init(settings: LibrarySettings, dataFolder: FilePath) {
        self.settings = settings
        self.dataFolder = dataFolder
    }

    public var all: [Source] { state.withLock { $0.sources } }
    /// The source of `music_directory`, if there is one.
    public var root: Source? { all.first(where: \.name.isRoot) }

    public func replaceAll(with sources: [Source], picks: [URI: Bool]) {
        state.value = State(sources: sources, picks: picks)
    }

    public func source(named name: URI) -> Source? { all.first { $0.name == name } }

    /// The source that a file or folder belongs to.
    public func source(of uri: URI) -> Source? {
        let all = all
        return all.first { !$0.name.isRoot && uri.isWithin($0.name) } ?? all.first(where: \.name.isRoot)
    }

    /// Whether a file or folder is this source's own. The named sources lie within the root, but are not the root's.
    public func belongs(_ uri: URI, to source: Source) -> Bool { self.source(of: uri)?.name == source.name }

    // MARK: Threads

    /// The threads for requests that read this URI.
    public func workers(for uri: URI) -> WorkerPool {
        source(of: uri).map { workers(for: .files, in: $0) } ?? .files
    }

    /// The threads for reading a song's audio. One that has an offline copy need not wait for its source's.
    public func workers(forAudioOf song: Song) async throws -> WorkerPool {
        guard song.id != nil, let source = source(of: song.uri) else { return .files }
        guard source.keepsOffline else { return workers(for: .files, in: source) }
        let hasCopy = try await WorkerPool.files.run { self.offlineCopy(of: song.fileURI) != nil }
        return hasCopy ? .files : workers(for: .files, in: source)
    }

    public func workers(for work: Work, in source: Source) -> WorkerPool {
        let key = PoolKey(work: work, source: source.path)
        return pools.withLock { pools in
            let pool = pools[key] ?? Self.makePool(for: work)
            pools[key] = pool
            return pool
        }
    }

    private static func makePool(for work: Work) -> WorkerPool {
        switch work {
        case .files: WorkerPool(name: work.rawValue, limit: 16)
        // These mostly wait for the disk, so there are more of them than a small machine has cores.
        case .scan: WorkerPool(name: work.rawValue, limit: max(3, Process.coreCount), priority: .lowest)
        case .offline: WorkerPool(name: work.rawValue, limit: 1, priority: .lowest)
        }
    }

    // MARK: From URIs to paths and back

    /// Where a file or folder of the library is. May block.
    /// It never leads out of a source, except through a link that the settings allow.
    public func path(of uri: URI) throws -> FilePath {
        guard uri.isConfined else { throw Failure.malformedPath }
        guard let source = source(of: uri) else { throw Failure.noSuchDirectory }
        let path = source.path(of: uri)
        if !settings.followsOutsideSymlinks, let target = try? Files.realPath(path),
            !target.isWithin(try Files.realPath(source.path))
        {
            throw Failure(.permission, "\(uri) leads out of the music folder")
        }
        return path
    }

    /// Where the song's audio is: a stream's URL, an offline copy, or the file itself. May block.
    public func audioLocation(of song: Song) throws -> AudioLocation {
        if song.isRemote { return .stream(song.uri) }
        if song.fileURI.isAbsolute { return .file(FilePath(song.fileURI.bytes)) }
        return .file(try offlineCopy(of: song.fileURI) ?? path(of: song.fileURI))
    }

    /// The URI that a path has in the library, judged by the text alone.
    public func uri(ofPath path: FilePath) -> URI? {
        guard let path = path.normalized else { return nil }
        let innermostFirst = all.sorted { $0.path.bytes.count > $1.path.bytes.count }
        for source in innermostFirst {
            if let rest = path.relative(to: source.path) { return source.name / rest }
        }
        return nil
    }

    // MARK: What belongs in the library

    /// A test that tells, for the name of each file in a folder, whether it is imported.
    public func importRule(forFilesIn folder: URI, of source: Source) -> (Bytes) -> Bool {
        let picks = state.withLock { $0.picks }
        var nearest = folder
        while picks[nearest] == nil, nearest.bytes.count > source.name.bytes.count { nearest = nearest.parent }
        let inherited = picks[nearest] ?? source.importsAll
        return { name in picks.isEmpty ? inherited : picks[folder / name] ?? inherited }
    }

    /// Whether the settings let a scan follow this symbolic link. May block.
    public func allowsLink(at path: FilePath, in source: Source) -> Bool {
        let followsInside = settings.followsInsideSymlinks
        let followsOutside = settings.followsOutsideSymlinks
        if followsInside == followsOutside { return followsInside }
        guard let target = try? Files.realPath(path), let root = try? Files.realPath(source.path) else { return false }
        return target.isWithin(root) ? followsInside : followsOutside
    }
}
