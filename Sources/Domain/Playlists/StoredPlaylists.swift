import Model
import Platform
import PlaylistFormats
import Sources
import Text

/// The `.m3u` files of the playlist folder. Other programs may edit them too, so nothing is cached.
public actor StoredPlaylists {
    public enum SaveMode: String, Sendable { case create, append, replace }

    public nonisolated let folder: FilePath
    private let thread: WorkerPool = WorkerPool(name: "playlists")
    private let lengthLimit: Int
    private var unsynced: Set<FilePath> = []

    public nonisolated var unownedExecutor: UnownedSerialExecutor { thread.asUnownedSerialExecutor() }

    public init(folder: FilePath, lengthLimit: Int) { (self.folder, self.lengthLimit) = (folder, lengthLimit) }

    public static func isValid(name: Bytes) -> Bool {
        !name.isEmpty && !name.contains(UInt8(ascii: "/")) && name == name.printable(limit: 251)
    }

    public func all() throws -> [(name: Bytes, modified: Int)] {
        guard Files.kind(folder) != nil else { return [] }
        return try Files.list(folder).filter { $0.status.kind == .file && $0.name.hasSuffix(".m3u") }
            .map { (name: $0.name.droppingLast(4), modified: $0.status.modified) }
            .filter { name, _ in
                if Self.isValid(name: name) { return true }
                let fault = FileNames.fault(of: name, in: .root) ?? "its name is empty or has a control character"
                Log.warnOnce("skipped the playlist \(name).m3u: \(fault)")
                return false
            }.sorted(by: <)
    }

    public func removeDrafts() { Files.removeDrafts(in: folder) }

    public func exists(_ name: Bytes) -> Bool { (try? path(of: name)).flatMap(Files.kind) == .file }

    public func items(of name: Bytes) throws -> [PlaylistItem] { try document(name).entries.map(\.item) }

    public func save(_ locations: [Bytes], as name: Bytes, mode: SaveMode) throws {
        _ = try path(of: name)
        guard exists(name) != (mode == .create) else {
            throw mode == .create ? Failure(.exists, "Playlist already exists") : Failure.noSuchPlaylist
        }
        var document = mode == .append ? try document(name) : M3UDocument()
        document.entries += locations.map(M3UDocument.Entry.init)
        try write(document, as: name)
    }

    /// Creates the playlist if need be.
    public func insert(_ locations: [Bytes], into name: Bytes, at position: Int?) throws {
        if position == nil, locations.count == 1, try appendInPlace(locations[0], to: name) { return }
        var document = exists(name) ? try document(name) : M3UDocument()
        guard position ?? 0 <= document.entries.count else { throw Failure(.argument, "Bad position") }
        guard !locations.isEmpty else { return }
        document.entries.insert(
            contentsOf: locations.map(M3UDocument.Entry.init), at: position ?? document.entries.count)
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
        let (old, new) = (try path(of: name), try path(of: newName))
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
        return folder / (name + ".m3u")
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

    /// Clients fill a playlist with thousands of single additions, which must not each rewrite and sync the file.
    /// Returns false unless it is a plain file of moderate size that ends in a line feed.
    private func appendInPlace(_ location: Bytes, to name: Bytes) throws -> Bool {
        let path = try path(of: name)
        guard let (reader, size) = try? Files.openRegular(path), size < lengthLimit * 2 else { return false }
        let ending = try reader.read(at: size - 2, count: 2)
        guard ending.byte(at: 1) == "\n", ending[0] != "\r", try !reader.read(at: 0, count: 2).startsAsUTF16 else {
            return false
        }
        var addition = M3UDocument()
        addition.entries = [M3UDocument.Entry(location: location)]
        let file = try Descriptor(path: path, mode: .append)
        do { try file.writeAll(addition.content) } catch {
            file.truncate(to: size)
            throw SystemError(code: error.code, action: "write \(path)")
        }
        if unsynced.insert(path).inserted {
            Loop.spawn {
                await Loop.sleep(for: .seconds(1))
                await self.synchronize(path)
            }
        }
        return true
    }

    private func synchronize(_ path: FilePath) {
        unsynced.remove(path)
        try? Descriptor(path: path, mode: .read).synchronize()
    }
}
