import Model
import Platform

/// The present sources, and the only translation between the library's URIs and the file system's paths.
public final class SourceMap: Sendable {
    /// What changes when clients mount, unmount and pick.
    private struct State {
        var sources: [Source] = []
        /// As `SourceSettings.picks`.
        var picks: [URI: Bool] = [:]
        /// By the source's path.
        var threads: [FilePath: SourceThreads] = [:]
    }

    public let settings: LibrarySettings
    public let dataFolder: FilePath
    private let state: Locked<State> = Locked(State())

    public init(settings: LibrarySettings, dataFolder: FilePath) {
        self.settings = settings
        self.dataFolder = dataFolder
    }

    public var all: [Source] { state.withLock { $0.sources } }
    /// The source of `music_directory`, if there is one.
    public var root: Source? { all.first(where: \.name.isRoot) }

    public func replaceAll(with sources: [Source], picks: [URI: Bool]) {
        state.withLock { state in
            var threads: [FilePath: SourceThreads] = [:]
            for path in sources.map(\.path) { threads[path] = state.threads[path] ?? SourceThreads() }
            for (path, former) in state.threads where threads[path] == nil { former.retire() }
            state = State(sources: sources, picks: picks, threads: threads)
        }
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

    /// Runs a client's read of a folder of the library, or of something in it.
    /// If the task is cancelled or the time runs out, this throws at once, even while the disk hangs.
    @Loop public func read<Result: Sendable>(
        in folder: URI, timeLimit: TimeSpan? = nil, _ work: @escaping @Sendable () throws -> Result
    ) async throws -> Result {
        guard let source = source(of: folder) else { return try await WorkerPool.files.run(work) }
        let threads = threads(of: source)
        return try await Loop.abandonable(after: timeLimit) {
            try await threads.gate.pass(in: folder.relative(to: source.name) ?? "") {
                try await threads.files.run(work)
            }
        }
    }

    /// As `read`, for a song's audio. One that has an offline copy need not wait for its source.
    @Loop public func readAudio<Result: Sendable>(
        of song: Song, _ work: @escaping @Sendable (AudioLocation) throws -> Result
    ) async throws -> Result {
        @Sendable func locateAndWork() throws -> Result { try work(audioLocation(of: song)) }
        guard song.id != nil, let source = source(of: song.uri) else {
            return try await WorkerPool.files.run(locateAndWork)
        }
        if source.keepsOffline, try await WorkerPool.files.run({ self.offlineCopy(of: song.fileURI) != nil }) {
            return try await WorkerPool.files.run(locateAndWork)
        }
        return try await read(in: song.fileURI.parent, locateAndWork)
    }

    /// Work that is still under way for a source that has been unmounted gets threads that end with it.
    public func threads(of source: Source) -> SourceThreads {
        if let threads = state.withLock({ $0.threads[source.path] }) { return threads }
        let temporary = SourceThreads()
        temporary.retire()
        return temporary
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
