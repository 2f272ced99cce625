import Model
import Platform
import PlaylistFormats
import Sources
import Text

/// The `.m3u` files of the playlist folder. Other programs may edit them too, so nothing is cached.
public actor StoredPlaylists {
    /// What `save` does about a playlist of the same name. Only `create` requires that there is none.
    public enum SaveMode: String, Sendable { case create, append, replace }

    private static let suffix: Bytes = ".m3u"
    /// With the suffix, this is the 255 bytes that a file name may have.
    private static let nameLimit: Int = 251
    /// The least that an entry takes in a file: one character and a line feed.
    private static let shortestEntry: Int = 2
    /// How long an addition in place may wait to be synced to the disk.
    private static let syncDelay: TimeSpan = .seconds(1)

    public nonisolated let folder: FilePath
    private let thread: WorkerPool = WorkerPool(name: "playlists")
    /// The most entries that a playlist may have.
    private let lengthLimit: Int
    /// The files that were added to in place and wait to be synced.
    private var unsynced: Set<FilePath> = []

    public nonisolated var unownedExecutor: UnownedSerialExecutor { thread.asUnownedSerialExecutor() }

    public init(folder: FilePath, lengthLimit: Int) {
        self.folder = folder
        self.lengthLimit = lengthLimit
    }

    private static func isValid(name: Bytes) -> Bool {
        !name.isEmpty && !name.contains(UInt8(ascii: "/")) && name.isPrintable(limit: nameLimit)
    }

    /// Every playlist in order of name. `modified` is in seconds since 1970.
    public func all() throws -> [(name: Bytes, modified: Int)] {
        guard Files.kind(folder) != nil else { return [] }
        var playlists: [(name: Bytes, modified: Int)] = []
        for file in try Files.list(folder) where file.status.kind == .file && file.name.hasSuffix(Self.suffix) {
            let name = file.name.droppingLast(Self.suffix.count)
            guard Self.isValid(name: name) else {
                let fault = FileNames.fault(of: name, in: .root) ?? "its name is empty or has a control character"
                Log.warnOnce("skipped the playlist \(name).m3u: \(fault)")
                continue
            }
            playlists.append((name, file.status.modified))
        }
        return playlists.sorted(by: <)
    }

    /// Removes the temporary files that an interrupted write has left.
    public func removeDrafts() { Files.removeDrafts(in: folder) }

    public func exists(_ name: Bytes) -> Bool { (try? path(of: name)).flatMap(Files.kind) == .file }

    func items(of name: Bytes) throws -> [PlaylistItem] { try document(name).entries.map(\.item) }

    public func save(_ locations: [Bytes], as name: Bytes, mode: SaveMode) throws {
        let isThere = Files.kind(try path(of: name)) == .file
        if mode == .create, isThere { throw Failure(.exists, "Playlist already exists") }
        if mode != .create, !isThere { throw Failure.noSuchPlaylist }
        var document = mode == .append ? try document(name) : M3UDocument()
        document.entries += locations.map(M3UDocument.Entry.init)
        try write(document, as: name)
    }

    /// Adds entries at a position, or else at the end. Creates the playlist if need be.
    public func insert(_ locations: [Bytes], into name: Bytes, at position: Int?) throws {
        let appendsOneEntry = position == nil && locations.count == 1
        if appendsOneEntry, let size = try sizeIfAppendable(path(of: name)) {
            return try append(locations[0], toFileAt: path(of: name), ofSize: size)
        }
        var document = exists(name) ? try document(name) : M3UDocument()
        let position = position ?? document.entries.count
        guard position <= document.entries.count else { throw Failure(.argument, "Bad position") }
        guard !locations.isEmpty else { return }
        document.entries.insert(contentsOf: locations.map(M3UDocument.Entry.init), at: position)
        try write(document, as: name)
    }

    public func remove(_ range: Range<Int>, from name: Bytes) throws {
        var document = try document(name)
        guard range.lowerBound <= document.entries.count else { throw Failure.badPosition }
        document.entries.removeSubrange(range.clamped(to: document.entries.indices))
        try write(document, as: name)
    }

    public func move(_ range: Range<Int>, to position: Int, in name: Bytes) throws {
        var document = try document(name)
        guard range.upperBound <= document.entries.count, position <= document.entries.count - range.count else {
            throw Failure(.argument, "Bad range")
        }
        let moved = Array(document.entries[range])
        document.entries.removeSubrange(range)
        document.entries.insert(contentsOf: moved, at: position)
        try write(document, as: name)
    }

    public func rename(_ name: Bytes, to newName: Bytes) throws {
        let old = try path(of: name)
        let new = try path(of: newName)
        guard Files.kind(new) == nil else { throw Failure(.exists, "Playlist exists already") }
        guard exists(name) else { throw Failure.noSuchPlaylist }
        if unsynced.contains(old) { synchronize(old) }
        try Files.rename(old, to: new)
    }

    public func delete(_ name: Bytes) throws {
        let path = try path(of: name)
        guard exists(name) else { throw Failure.noSuchPlaylist }
        try Files.remove(path)
        Files.synchronizeFolder(of: path)
    }

    private func path(of name: Bytes) throws -> FilePath {
        guard Self.isValid(name: name) else { throw Failure(.argument, "Bad playlist name") }
        return folder / (name + Self.suffix)
    }

    private func document(_ name: Bytes) throws -> M3UDocument {
        do {
            return M3UDocument(try Files.read(path(of: name), limit: PlaylistFormat.sizeLimit))
        } catch let error as SystemError where error.isMissingFile {
            throw Failure.noSuchPlaylist
        }
    }

    private func write(_ document: M3UDocument, as name: Bytes) throws {
        let content = document.content
        guard document.entries.count <= lengthLimit, content.count <= PlaylistFormat.sizeLimit else {
            throw Failure(.queueFull, "Stored playlist is too large")
        }
        try Files.makeFolders(folder)
        try Files.replace(path(of: name), with: content)
    }

    /// The size of a file that a line can simply be added to: it is not UTF-16, ends in a bare line feed, and is too
    /// small to be at the length limit. Nil for any other.
    private func sizeIfAppendable(_ path: FilePath) throws -> Int? {
        guard let (file, size) = try? Files.openRegular(path), size < lengthLimit * Self.shortestEntry else {
            return nil
        }
        let ending = try file.read(at: size - 2, count: 2)
        let endsInBareLineFeed = ending.byte(at: 1) == "\n" && ending[0] != "\r"
        guard endsInBareLineFeed else { return nil }
        return try file.read(at: 0, count: 2).startsAsUTF16 ? nil : size
    }

    /// Adds an entry in place. Clients fill a playlist with thousands of single additions, which must not each rewrite
    /// and sync the file.
    private func append(_ location: Bytes, toFileAt path: FilePath, ofSize size: Int) throws {
        var addition = M3UDocument()
        addition.entries = [M3UDocument.Entry(location: location)]
        let file = try Descriptor(path: path, mode: .append)
        do {
            try file.writeAll(addition.content)
        } catch {
            file.truncate(to: size)
            throw SystemError(code: error.code, action: "write \(path)")
        }
        synchronizeSoon(path)
    }

    private func synchronizeSoon(_ path: FilePath) {
        guard !unsynced.contains(path) else { return }
        unsynced.insert(path)
        Loop.spawn {
            await Loop.sleep(for: Self.syncDelay)
            await self.synchronize(path)
        }
    }

    private func synchronize(_ path: FilePath) {
        unsynced.remove(path)
        try? Descriptor(path: path, mode: .read).synchronize()
    }
}
