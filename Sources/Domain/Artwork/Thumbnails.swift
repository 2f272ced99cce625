import Catalog
import FFmpeg
import Model
import Platform

/// Keeps albums' covers as small files, so that a page of them reads nothing from the music's disks.
@Loop public final class Thumbnails {
    /// A cover, with the file that keeps it.
    public struct Thumbnail: Sendable {
        public let picture: Picture
        /// Nil if it could not be stored.
        public let path: FilePath?
    }

    /// The most that all thumbnails may take. Pruning removes the oldest ones beyond it.
    private nonisolated static let byteLimit: Int = 512 << 20
    private static let bytesBetweenPrunings: Int = 16 << 20
    /// No scan notices an image that was overwritten in place, so an older thumbnail is served and then made anew.
    private nonisolated static let timeUntilStale: TimeSpan = .seconds(24 * 3600)
    /// How long a cover's folder may take to answer. A browser has few connections, and each that waits is one less.
    private static let timeToFindCover: TimeSpan = .seconds(3)
    private static let timeToReadCover: TimeSpan = .seconds(15)

    private let folder: FilePath
    private let catalog: Catalog
    private let covers: Covers
    private let workers: WorkerPool = WorkerPool(name: "thumbnail", limit: Process.coreCount, priority: .low)
    /// One thread, since two requests may make the same thumbnail, and would share its draft.
    private let writer: WorkerPool = WorkerPool(name: "thumbnail")
    /// Bounds how many covers are in memory at their full size.
    private let gate: Gate = Gate(limits: [Process.coreCount + 2])
    /// The stale thumbnails that are being made anew.
    private var beingRenewed: Set<FilePath> = []
    private var bytesUntilPruning: Int = 0

    public init(dataFolder: FilePath, catalog: Catalog, covers: Covers) {
        folder = dataFolder / "thumbnails"
        self.catalog = catalog
        self.covers = covers
    }

    /// The cover of a song of the library, scaled down to `edge` pixels.
    /// Without an edge, the picture keeps its size and FFmpeg is not needed.
    /// Throws `Unresponsive` if the cover's disk takes too long.
    public func thumbnail(for uri: URI, edge: Int?) async throws -> Thumbnail? {
        guard let key = try catalog.lookUp({ try Self.key(of: uri, in: $0) }) else { return nil }
        let path = folder / "\(UInt(bitPattern: key))-\(edge ?? 0)"
        guard let stored = try await stored(at: path) else { return try await make(path, for: uri, edge: edge) }
        if stored.isStale, beingRenewed.insert(path).inserted {
            Loop.spawn { [self] in
                _ = try? await make(path, for: uri, edge: edge)
                beingRenewed.remove(path)
            }
        }
        return stored.thumbnail
    }

    private func stored(at path: FilePath) async throws -> (thumbnail: Thumbnail, isStale: Bool)? {
        try await WorkerPool.files.run {
            guard let picture = Picture(fileAt: path) else { return nil }
            let age = TimeSpan.seconds(Time.now - (try Files.status(path).modified))
            return (Thumbnail(picture: picture, path: path), age > Self.timeUntilStale)
        }
    }

    /// The hash that names a song's thumbnails.
    /// It is the same for all songs of an album, until a scan finds their folder or the one above it changed.
    private nonisolated static func key(of uri: URI, in lookup: CatalogLookup) throws -> Int? {
        guard let song = try lookup.song(at: uri) else { return nil }
        let folderURI = song.fileURI.parent
        let albumOrSong = song.tags[.album] ?? song.uri.bytes
        var hash = StableHash(of: (folderURI / albumOrSong).bytes)
        hash.add(song.tags.valuesWithFallback(.albumArtist).first ?? "")
        for folder in try [folderURI, folderURI.parent].compactMap(lookup.folder) {
            hash.add(folder.modified)
            hash.add(folder.digest)
        }
        return hash.value
    }

    private func make(_ path: FilePath, for uri: URI, edge: Int?) async throws -> Thumbnail? {
        guard let cover = try await covers.find(for: uri, timeLimit: Self.timeToFindCover) else { return nil }
        return try await gate.pass {
            // Another request may have made it meanwhile.
            if let stored = try await stored(at: path), !stored.isStale { return stored.thumbnail }
            guard let picture = try await scaled(cover, edge: edge) else { return nil }
            // The work is done, so it is kept even if the client has left.
            return await Loop.spawn { await self.keep(picture, at: path) }.value
        }
    }

    private func keep(_ picture: Picture, at path: FilePath) async -> Thumbnail {
        do {
            try await store(picture.data, at: path)
            return Thumbnail(picture: picture, path: path)
        } catch {
            let reason = (error as? SystemError)?.reason ?? "\(error)"
            Log.warnOnce("cannot keep thumbnails: \(reason)")
            return Thumbnail(picture: picture, path: nil)
        }
    }

    /// The cover as a small JPEG. One that FFmpeg cannot read is left as it is, since a browser may know more formats.
    private func scaled(_ cover: Cover, edge: Int?) async throws -> Picture? {
        let picture = try await Loop.abandonable(after: Self.timeToReadCover) { [covers] in
            try await covers.picture(of: cover)
        }
        guard let data = picture?.data, let type = Picture.mimeType(of: data) else { return nil }
        let small = try await workers.run { edge.flatMap { try? ImageScaler.jpeg(of: data, mimeType: type, edge: $0) } }
        guard let small else { return Picture(data: data, mimeType: type) }
        return Picture(data: small, mimeType: "image/jpeg")
    }

    private func store(_ data: Bytes, at path: FilePath) async throws {
        bytesUntilPruning -= data.count
        let isPruningDue = bytesUntilPruning < 0
        if isPruningDue { bytesUntilPruning = Self.bytesBetweenPrunings }
        try await writer.run { [folder] in
            try Files.makeFolders(folder)
            if isPruningDue { try Self.removeOldest(in: folder) }
            try Files.replace(path, with: data, durability: .anything)
        }
    }

    private nonisolated static func removeOldest(in folder: FilePath) throws {
        let files = try Files.list(folder).filter { $0.status.kind == .file }
        var bytesSoFar = 0
        for file in files.sorted(by: { $0.status.modified > $1.status.modified }) {
            bytesSoFar += file.status.size
            if bytesSoFar > byteLimit { try? Files.remove(folder / file.name) }
        }
    }
}
