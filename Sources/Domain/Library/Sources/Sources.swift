import Model
import Platform

/// The present sources, and the only translation between the library's URIs and the file system's paths.
public final class Sources: Sendable {
    struct State {
        var list: [Source] = []
        /// What `import` and `unimport` have said of files and folders. The nearest one above a file decides.
        var picks: [Bytes: Bool] = [:]
    }

    public let settings: LibrarySettings
    let dataFolder: Bytes
    let state: Locked<State> = Locked(State())
    private let pools: Locked<[Bytes: WorkerPool]> = Locked([:])

    public init(settings: LibrarySettings, folder: DataFolder) { (self.settings, dataFolder) = (settings, folder.path) }

    public var all: [Source] { state.withLock { $0.list } }
    public var root: Source? { all.first(where: \.name.isEmpty) }

    public func source(of uri: Bytes) -> Source? {
        let all = all
        return all.first { !$0.name.isEmpty && uri.isWithin($0.name) } ?? all.first(where: \.name.isEmpty)
    }

    /// The threads for requests that read this URI. Each source has its own, so that a hung one stalls no other.
    public func workers(for uri: Bytes) -> WorkerPool {
        source(of: uri).map { pool(named: "files", for: $0, limit: 16, priority: .normal) } ?? .files
    }

    func pool(named name: String, for source: Source, limit: Int, priority: Thread.Priority = .lowest) -> WorkerPool {
        pools.withLock { pools in
            let key: Bytes = "\(name) \(source.path)"
            let pool = pools[key] ?? WorkerPool(name: name, limit: limit, priority: priority)
            pools[key] = pool
            return pool
        }
    }

    /// Never leads out of a source, except through a link that the settings allow. May block.
    public func path(of uri: Bytes) throws -> Bytes {
        guard uri.isConfinedPath else { throw Failure(.argument, "Malformed path") }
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
    public func location(of song: Song) throws -> Bytes {
        guard !song.isRemote, !song.fileURI.isAbsolutePath else { return song.fileURI }
        return try offlineCopy(of: song.fileURI) ?? path(of: song.fileURI)
    }

    /// Looks only in the data folder. A folder's copy is its cover.
    public func offlineCopy(of uri: Bytes) -> Bytes? {
        guard let source = source(of: uri), source.keepsOffline else { return nil }
        let path = offlineFolder(of: source) / OfflineCopier.name(ofCopyOf: uri)
        return Files.kind(path) == .file ? path : nil
    }

    var offlineRoot: Bytes { dataFolder / "offline" }

    func offlineFolder(of source: Source) -> Bytes { offlineRoot / OfflineCopier.name(ofCopyOf: source.name + "/") }

    /// Judged by the text alone.
    public func uri(ofPath path: Bytes) -> Bytes? {
        guard let path = path.normalizedPath else { return nil }
        let innermostFirst = all.sorted { $0.path.count > $1.path.count }
        return innermostFirst.lazy.compactMap { source in path.relative(to: source.path).map { source.name / $0 } }
            .first
    }

    /// Tells for the name of each file in a folder whether it belongs in the library.
    func importRule(forFilesIn folder: Bytes, of source: Source) -> (Bytes) -> Bool {
        let picks = state.withLock { $0.picks }
        var path = folder
        while picks[path] == nil, path.count > source.name.count { path = path.parent }
        let inherited = picks[path] ?? source.importsAll
        return { picks.isEmpty ? inherited : picks[folder / $0] ?? inherited }
    }

    func allowsLink(at path: Bytes, in source: Source) -> Bool {
        let (inside, outside) = (settings.followsInsideSymlinks, settings.followsOutsideSymlinks)
        if inside == outside { return inside }
        guard let target = try? Files.realPath(path), let root = try? Files.realPath(source.path) else { return false }
        return target.isWithin(root) ? inside : outside
    }
}
