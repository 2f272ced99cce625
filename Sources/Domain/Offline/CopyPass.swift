import DataFiles
import Model
import Platform
import Repositories
import Sources

/// One pass over a source, which makes its offline copies match what the library has of it.
/// A copy appears under its name only when it is complete, and carries the size and time of its original.
struct CopyPass {
    typealias Status = OfflineCopier.Status

    private static let mebibyte: Int = 1 << 20
    /// The room that is left for the user data, the index and everything else on that disk.
    private static let freeBytesToKeep: Int = 1024 * mebibyte
    private static let blockSize: Int = mebibyte

    private let source: Source
    private let sources: SourceMap
    /// Those of all sources, since they share one limit of size.
    private let statuses: Locked<[URI: Status]>
    /// Where the source's copies lie.
    private let folder: FilePath
    private let audioFiles: [SongRepository.File]
    /// The folders of the audio files, each of which may have a cover.
    private let albums: [URI]
    /// The copies that earlier passes have made, by name.
    private var earlierCopies: [Bytes: FileStatus] = [:]

    init(over source: Source, readers: DatabaseReaders, sources: SourceMap, statuses: Locked<[URI: Status]>) throws {
        self.source = source
        self.sources = sources
        self.statuses = statuses
        folder = sources.offlineFolder(of: source)
        // The files of all other sources lie below the root too.
        let filesBelow = try readers.readIndex { try SongRepository($0).files(below: source.name) }
        audioFiles = filesBelow.filter { sources.belongs($0.uri, to: source) }
        albums = Set(audioFiles.map(\.uri.parent)).sorted()
    }

    mutating func run() throws {
        try Files.makeFolders(folder)
        earlierCopies = try removeUnwantedCopies()
        let outdated = audioFiles.filter { earlierCopies[SourceMap.nameOfCopy(of: $0.uri)]?.stamp != $0.stamp }
        let bytes = earlierCopies.values.reduce(0) { $0 + $1.size }
        updateStatus { $0 = Status(files: audioFiles.count - outdated.count, bytes: bytes, missing: outdated.count) }

        // While the source is away there is nothing to copy, and what was copied stays.
        guard try Files.hasVisibleEntries(source.path) else { return }
        for file in outdated {
            guard isSourceUnchanged else { return }
            try copyAudio(file.uri)
        }
        for album in albums where isSourceUnchanged { try copyCover(of: album) }
    }

    /// Whether the source is still mounted, with the settings that it had when the pass was asked for.
    private var isSourceUnchanged: Bool { sources.all.contains(source) }

    /// Removes the copies of what has left the library. Returns the others, by name.
    private func removeUnwantedCopies() throws -> [Bytes: FileStatus] {
        let wantedNames = Set(
            audioFiles.map { SourceMap.nameOfCopy(of: $0.uri) } + albums.map(SourceMap.nameOfCopy(ofCoverIn:)))
        var kept: [Bytes: FileStatus] = [:]
        for entry in try Files.list(folder) {
            if wantedNames.contains(entry.name) {
                kept[entry.name] = entry.status
            } else {
                try Files.remove(folder / entry.name)
            }
        }
        return kept
    }

    /// A fault of this one file is noted, and the pass goes on. A lack of room ends it.
    private func copyAudio(_ uri: URI) throws {
        do {
            try copy(source.path(of: uri), as: SourceMap.nameOfCopy(of: uri))
            updateStatus { status in
                status.files += 1
                status.missing -= 1
            }
        } catch let error as SystemError where !error.isOutOfSpace {
            updateStatus { $0.obstacle = "\(error)" }
        }
    }

    private func copyCover(of album: URI) throws {
        let cover = CoverFiles.best(forFolder: source.path(of: album), within: source.path) { Files.kind($0) == .file }
        guard let cover else { return }
        try copy(cover, as: SourceMap.nameOfCopy(ofCoverIn: album))
    }

    /// Does nothing if the copy is up to date.
    private func copy(_ path: FilePath, as name: Bytes) throws {
        let original = try Files.openRegular(path).file
        let originalStatus = try original.status()
        let earlier = earlierCopies[name]
        guard originalStatus.stamp != earlier?.stamp else { return }
        try checkRoom(for: originalStatus.size)
        try Self.write(original, status: originalStatus, to: folder / name)
        updateStatus { $0.bytes += originalStatus.size - (earlier?.size ?? 0) }
    }

    private func checkRoom(for size: Int) throws {
        let limit = sources.settings.offlineByteLimit
        let used = statuses.withLock { statuses in statuses.values.reduce(0) { $0 + $1.bytes } }
        guard used + size <= limit else {
            throw Failure(.system, "offline_size_limit (\(limit / Self.mebibyte) MiB) has been reached")
        }
        guard Files.freeSpace(at: folder) - size >= Self.freeBytesToKeep else {
            let mebibytes = Self.freeBytesToKeep / Self.mebibyte
            throw Failure(.system, "less than \(mebibytes) MiB would be left on the disk of the data folder")
        }
    }

    private static func write(_ original: Descriptor, status: FileStatus, to path: FilePath) throws {
        try Files.replace(path, durability: .oldOrNew) { draft, _ in
            for offset in stride(from: 0, to: status.size, by: blockSize) {
                try draft.writeAll(original.read(at: offset, count: min(blockSize, status.size - offset)))
            }
            let isTrueCopy = try original.status().stamp == status.stamp && draft.status().size == status.size
            guard isTrueCopy else { throw SystemError.changedMeanwhile }
            draft.setModificationTime(toThatOf: status)
        }
    }

    private func updateStatus(_ change: (inout Status) -> Void) {
        statuses.withLock { change(&$0[source.name, default: Status()]) }
    }
}
