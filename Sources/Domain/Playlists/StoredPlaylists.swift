import Model
import Platform
import PlaylistFormats
import Sources
import Text

/// The `.m3u` files of the playlist folder. Other programs may edit them too, so they are read for each request.
public actor StoredPlaylists {
    /// What `save` does about a playlist of the same name. Only `create` requires that there is none.
    public enum SaveMode: String, Sendable { case create, append, replace }

    private static let suffix: Bytes = ".m3u"
    /// With the suffix, this is the 255 bytes that a file name may have.
    private static let nameLimit: Int = 251
    /// The least that an entry takes in a file: one character and a line feed.
    private static let shortestEntry: Int = 2
    /// The extended attribute that keeps the stamp of this server's last write beyond a restart.
    private static let stampAttribute: String = "user.nightjar.stamp"

    public nonisolated let folder: FilePath
    private let thread: WorkerPool = WorkerPool(name: "playlists")
    /// The most entries that a playlist may have.
    private let lengthLimit: Int
    /// Reading has threads of its own, so that it never queues behind a change that waits for the disk.
    private let readers: WorkerPool = WorkerPool(name: "playlists", limit: 2)
    private let sync: DeferredSync = DeferredSync()
    /// The stamp of each file after this server's last write to it, and the number of its entries if that is known.
    private var lastWrites: [FilePath: (stamp: Int, count: Int?)] = [:]

    /// Where relative entries are looked for.
    nonisolated var bases: [URI] { [.root, URI(folder.bytes)] }

    /// The most entries that are read of a playlist. Another program may have made it longer than `lengthLimit`.
    nonisolated var readLimit: Int { max(lengthLimit, PlaylistFormat.usualEntryLimit) }

    public nonisolated var unownedExecutor: UnownedSerialExecutor { thread.asUnownedSerialExecutor() }

    public init(folder: FilePath, lengthLimit: Int) {
        self.folder = folder
        self.lengthLimit = lengthLimit
    }

    private static func isValid(name: Bytes) -> Bool {
        !name.isEmpty && !name.contains(UInt8(ascii: "/")) && name.isPrintable(limit: nameLimit)
    }

    /// Every playlist in order of name. `modified` is in seconds since 1970.
    public nonisolated func all() async throws -> [(name: Bytes, modified: Int)] { try await readers.run(list) }

    @Sendable private nonisolated func list() throws -> [(name: Bytes, modified: Int)] {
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

    public nonisolated func exists(_ name: Bytes) async throws -> Bool { try await readers.run { self.hasFile(name) } }

    /// Throws unless a new playlist may have this name.
    public nonisolated func checkIsFree(_ name: Bytes) async throws {
        _ = try path(of: name)
        guard try await !exists(name) else { throw Failure(.exists, "A stored playlist has that name") }
    }

    private nonisolated func hasFile(_ name: Bytes) -> Bool { (try? path(of: name)).flatMap(Files.kind) == .file }

    nonisolated func items(of name: Bytes, window: Range<Int>) async throws -> [PlaylistItem] {
        try await readers.run { [self] in
            let file = try PlaylistFile(content(of: name), name: URI(path(of: name).bytes), format: .m3u)
            return try file.items(in: window, limit: readLimit)
        }
    }

    public func save(_ entries: [M3UEntry], as name: Bytes, mode: SaveMode) throws {
        let isThere = Files.kind(try path(of: name)) == .file
        if mode == .create, isThere { throw Failure(.exists, "Playlist already exists") }
        if mode != .create, !isThere { throw Failure.noSuchPlaylist }
        guard mode != .append else { return try insert(entries, into: name, at: nil) }
        var document = M3UDocument()
        document.entries = entries
        try write(document, as: name)
    }

    /// Adds entries at a position, or else at the end. Creates the playlist if need be.
    public func insert(_ entries: [M3UEntry], into name: Bytes, at position: Int?) throws {
        if position == nil, try appendInPlace(entries, to: name) { return }
        var document = hasFile(name) ? try document(name) : M3UDocument()
        let position = position ?? document.entries.count
        guard position <= document.entries.count else { throw Failure(.argument, "Bad position") }
        guard !entries.isEmpty else { return }
        document.entries.insert(contentsOf: entries, at: position)
        try write(document, as: name, isFirstAddition: document.entries.count == entries.count)
    }

    public func remove(_ range: Range<Int>, from name: Bytes) throws {
        var document = try document(name)
        guard range.lowerBound <= document.entries.count else { throw Failure.badPosition }
        document.entries.removeSubrange(range.clamped(to: document.entries.indices))
        try write(document, as: name)
    }

    /// Takes out the entries at these positions and adds others at the end, in one write.
    public func revise(_ name: Bytes, removing positions: Set<Int>, appending entries: [M3UEntry]) throws {
        var document = try document(name)
        guard positions.allSatisfy(document.entries.indices.contains) else { throw Failure.badPosition }
        document.entries =
            document.entries.enumerated().filter { !positions.contains($0.offset) }.map(\.element) + entries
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
        guard hasFile(name) else { throw Failure.noSuchPlaylist }
        try Files.rename(old, to: new)
        lastWrites[new] = lastWrites.removeValue(forKey: old)
        sync.schedule(new, folder)
    }

    public func delete(_ name: Bytes) throws {
        let path = try path(of: name)
        guard hasFile(name) else { throw Failure.noSuchPlaylist }
        try Files.remove(path)
        lastWrites[path] = nil
        sync.schedule(folder)
    }

    /// Pins those entries that have no pin yet and for which `pinning` gives one. Returns whether there were any.
    /// `pinning` is also told when another program wrote the file, if one may have been the last to.
    func pinEntries(of name: Bytes, with pinning: @Sendable (PlaylistItem, _ foreignEdit: Int?) -> SongPin?) throws
        -> Bool
    {
        let path = try path(of: name)
        let status = try Files.status(path)
        let ownStamp = lastWrites[path]?.stamp ?? Files.number(inAttribute: Self.stampAttribute, of: path)
        let isOwn = ownStamp == status.stamp
        let foreignEdit = isOwn ? nil : status.modified &* 1_000_000_000 &+ status.modifiedNanoseconds
        var document = try document(name)
        var hasChanged = false
        for index in document.entries.indices {
            let item = document.entries[index].item(text: TextDecoder(declared: document.encoding))
            guard item.pin == nil, let pin = pinning(item, foreignEdit) else { continue }
            document.entries[index].pin(to: pin)
            hasChanged = true
        }
        guard hasChanged else { return false }
        // It keeps its time, since it means what it meant before.
        try Files.replace(path, durability: .oldOrNew) { draft, _ in
            try draft.writeAll(document.content)
            draft.setModificationTime(toThatOf: status)
        }
        if isOwn { didWrite(path) }
        return true
    }

    func replaceLines(_ changes: [PlaylistRewriter.Line: PlaylistRewriter.Line], in name: Bytes) throws {
        var document = try document(name)
        let text = TextDecoder(declared: document.encoding)
        for index in document.entries.indices {
            let item = document.entries[index].item(text: text)
            guard let new = changes[PlaylistRewriter.Line(location: item.location, pin: item.pin)] else { continue }
            let location = document.spelling(of: new.location)
            document.entries[index].move(to: location)
            if let pin = new.pin { document.entries[index].pin(to: pin) }
        }
        let path = try path(of: name)
        try Files.replace(path, with: document.content, durability: .oldOrNew)
        didWrite(path)
    }

    private nonisolated func path(of name: Bytes) throws -> FilePath {
        guard Self.isValid(name: name) else { throw Failure(.argument, "Bad playlist name") }
        return folder / (name + Self.suffix)
    }

    private nonisolated func content(of name: Bytes) throws -> Bytes {
        do {
            return try Files.read(path(of: name), limit: PlaylistFormat.sizeLimit)
        } catch let error as SystemError where error.isMissingFile {
            throw Failure.noSuchPlaylist
        }
    }

    private func document(_ name: Bytes) throws -> M3UDocument { try M3UDocument(content(of: name), limit: readLimit) }

    /// It waits for the disk, so that no power cut leaves half of a playlist, unless there is nothing to lose.
    /// A first addition risks no more than a later one does.
    private func write(_ document: M3UDocument, as name: Bytes, isFirstAddition: Bool = false) throws {
        let content = document.content
        try checkLimits(entryCount: document.entries.count, size: content.count)
        try Files.makeFolders(folder)
        let path = try path(of: name)
        try Files.replace(path, with: content, durability: isFirstAddition || content.isEmpty ? .anything : .oldOrNew)
        didWrite(path)
    }

    private func didWrite(_ path: FilePath, entryCount: Int? = nil) {
        lastWrites[path] = (try? Files.status(path)).map { ($0.stamp, entryCount) }
        if let stamp = lastWrites[path]?.stamp { Files.setAttribute(Self.stampAttribute, of: path, to: stamp) }
        sync.schedule(path, folder)
    }

    private func checkLimits(entryCount: Int, size: Int) throws {
        guard entryCount <= lengthLimit, size <= PlaylistFormat.sizeLimit else {
            throw Failure(.queueFull, "Stored playlist is too large")
        }
    }

    // MARK: Adding in place. Clients fill a playlist with thousands of additions, which must not each rewrite the file.

    /// Returns false, and does nothing, unless the file exists, is not UTF-16 and ends in a line feed.
    /// An entry with a name may need a header.
    private func appendInPlace(_ entries: [M3UEntry], to name: Bytes) throws -> Bool {
        guard !entries.contains(where: \.isNewlyNamed) else { return false }
        let path = try path(of: name)
        guard let (original, size) = try? Files.openRegular(path) else { return false }
        let ending = try original.read(at: size - 2, count: 2)
        guard ending.hasSuffix("\n"), try !original.read(at: 0, count: 2).startsAsUTF16 else { return false }

        var addition = M3UDocument(usesCRLF: ending == "\r\n")
        addition.entries = entries
        let content = addition.content
        let couldBeTooLong = size / Self.shortestEntry + entries.count > lengthLimit
        let count = couldBeTooLong ? try entryCount(of: name, stamp: original.status().stamp) + entries.count : nil
        try checkLimits(entryCount: count ?? 0, size: size + content.count)

        let file = try Descriptor(path: path, mode: .append)
        do { try file.writeAll(content) } catch {
            file.truncate(to: size)
            throw SystemError(code: error.code, action: "write \(path)")
        }
        didWrite(path, entryCount: count)
        return true
    }

    private func entryCount(of name: Bytes, stamp: Int) throws -> Int {
        if let known = lastWrites[try path(of: name)], known.stamp == stamp, let count = known.count { return count }
        return M3UEntry.items(in: try content(of: name)).count { _ in true }
    }
}
