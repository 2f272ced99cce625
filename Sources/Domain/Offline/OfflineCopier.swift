import DataFiles
import Model
import Platform
import Repositories
import Sources

/// Keeps copies of a source's songs and covers in the data folder, on a thread of that source's own.
/// A copy appears under its name only when it is complete, and carries the size and time of its original.
public final class OfflineCopier: Sendable {
    public struct Status: Sendable {
        public var files: Int = 0
        public var bytes: Int = 0
        public var missing: Int = 0
        /// Why some are missing.
        public var obstacle: String?
    }

    private struct State {
        var statuses: [URI: Status] = [:]
        /// The sources whose pass has been asked for and has not begun.
        var due: Set<URI> = []
    }

    /// Left for the user data, the index and everything else on that disk.
    private static let freeBytesToKeep: Int = 1 << 30
    private static let blockSize: Int = 1 << 20

    private let readers: DatabaseReaders
    private let sources: SourceMap
    /// Whether the data folder holds copies or may have come to. If not, no thread need look for stale ones.
    private let mayHaveCopies: Locked<Bool>
    private let state: Locked<State> = Locked(State())

    public init(readers: DatabaseReaders, sources: SourceMap) {
        self.readers = readers
        self.sources = sources
        mayHaveCopies = Locked(Files.kind(sources.offlineRoot) != nil)
    }

    public func status(of source: Source) -> Status { state.withLock { $0.statuses[source.name] } ?? Status() }

    /// Brings the copies in line with the library and the settings, in the background.
    public func refresh(whenDone: @escaping @Sendable () -> Void) {
        let kept = sources.all.filter(\.keepsOffline)
        state.withLock { state in state.statuses = state.statuses.filter { kept.map(\.name).contains($0.key) } }
        for source in kept where state.withLock({ $0.due.insert(source.name).inserted }) {
            sources.workers(for: .offline, in: source).submit { [self] in
                state.withLock { _ = $0.due.remove(source.name) }
                do { try copyAll(of: source) } catch { note(source) { $0.obstacle = "\(error)" } }
                if let obstacle = status(of: source).obstacle {
                    Log.warning("cannot keep all of \(source.path) offline: \(obstacle)")
                }
                whenDone()
            }
        }
        guard mayHaveCopies.value else { return }
        WorkerPool.files.submit { [sources] in
            let wanted = sources.all.filter(\.keepsOffline).map(sources.offlineFolder)
            for path in ((try? Files.list(sources.offlineRoot)) ?? []).map({ sources.offlineRoot / $0.name })
            where !wanted.contains(path) {
                Files.removeTree(path)
            }
        }
    }

    private func copyAll(of source: Source) throws {
        let folder = sources.offlineFolder(of: source)
        let songs = try readers.readIndex { try SongRepository($0).files(below: source.name) }.filter {
            sources.source(of: $0.uri)?.name == source.name
        }
        let albums = Set(songs.map(\.uri.parent)).sorted()
        mayHaveCopies.value = true
        try Files.makeFolders(folder)
        var copies = Dictionary(try Files.list(folder).map { ($0.name, $0.status) }) { first, _ in first }
        let wanted = Set(songs.map { SourceMap.nameOfCopy(of: $0.uri) } + albums.map(SourceMap.nameOfCopy(ofCoverIn:)))
        for name in copies.keys where !wanted.contains(name) {
            try Files.remove(folder / name)
            copies[name] = nil
        }
        let stale = songs.filter { copies[SourceMap.nameOfCopy(of: $0.uri)]?.stamp != $0.stamp }
        note(source) {
            $0 = Status(
                files: songs.count - stale.count, bytes: copies.values.reduce(0) { $0 + $1.size }, missing: stale.count)
        }

        func copy(_ path: FilePath, as name: Bytes) throws {
            let (original, _) = try Files.openRegular(path)
            let status = try original.status()
            guard status.stamp != copies[name]?.stamp else { return }
            try write(original, status, to: folder / name)
            note(source) { $0.bytes += status.size - (copies[name]?.size ?? 0) }
        }
        // While the source is away there is nothing to copy, and what was copied stays.
        guard try Files.hasVisibleEntries(source.path) else { return }
        for song in stale {
            guard sources.all.contains(source) else { return }
            do {
                try copy(source.path(of: song.uri), as: SourceMap.nameOfCopy(of: song.uri))
                note(source) { ($0.files, $0.missing) = ($0.files + 1, $0.missing - 1) }
            } catch let error as SystemError where !error.isOutOfSpace {
                note(source) { $0.obstacle = "\(error)" }
            }
        }
        for album in albums where sources.all.contains(source) {
            if let cover = CoverFiles.paths(forFolder: source.path(of: album), within: source.path).first {
                try copy(cover, as: SourceMap.nameOfCopy(ofCoverIn: album))
            }
        }
    }

    private func write(_ original: Descriptor, _ status: FileStatus, to path: FilePath) throws {
        let used = state.withLock { $0.statuses.values.reduce(0) { $0 + $1.bytes } }
        guard used + status.size <= sources.settings.offlineByteLimit else {
            throw Failure(
                .system, "offline_size_limit (\(sources.settings.offlineByteLimit >> 20) MiB) has been reached")
        }
        guard Files.freeSpace(at: path.parent) - status.size >= Self.freeBytesToKeep else {
            throw Failure(
                .system, "less than \(Self.freeBytesToKeep >> 20) MiB would be left on the disk of the data folder")
        }
        try Files.replace(path) { draft in
            for offset in stride(from: 0, to: status.size, by: Self.blockSize) {
                try draft.writeAll(original.read(at: offset, count: min(Self.blockSize, status.size - offset)))
            }
            guard try original.status().stamp == status.stamp, try draft.status().size == status.size else {
                throw SystemError.changedMeanwhile
            }
            draft.setModificationTime(toThatOf: status)
        }
    }

    private func note(_ source: Source, _ change: (inout Status) -> Void) {
        state.withLock { change(&$0.statuses[source.name, default: Status()]) }
    }
}
