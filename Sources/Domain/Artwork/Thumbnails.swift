import Catalog
import FFmpeg
import Model
import Platform

/// Keeps albums' covers as small files, so that a page of them reads nothing from the music's disks.
@Loop public final class Thumbnails {
    public struct Thumbnail: Sendable {
        public let picture: Picture
        /// Nil if it could not be stored.
        public let path: FilePath?
    }

    private nonisolated static let byteLimit: Int = 512 << 20
    private static let bytesBetweenPrunings: Int = 16 << 20
    /// No scan notices an image that was overwritten in place, so an old thumbnail is served and then made anew.
    private static let freshSeconds: Int = 24 * 3600

    private let folder: FilePath
    private let catalog: Catalog
    private let covers: Covers
    private let workers: WorkerPool = WorkerPool(name: "thumbnail", limit: Process.coreCount, priority: .low)
    private var underWay: [FilePath: Task<Thumbnail?, Never>] = [:]
    private var bytesUntilPruning: Int = 0

    public init(dataFolder: FilePath, catalog: Catalog, covers: Covers) {
        folder = dataFolder / "thumbnails"
        self.catalog = catalog
        self.covers = covers
    }

    /// For a song of the library. Without an edge, the picture keeps its size and FFmpeg is not needed.
    public func thumbnail(for uri: URI, edge: Int?) async throws -> Thumbnail? {
        guard let key = try catalog.lookUp({ try Self.key(of: uri, in: $0) }) else { return nil }
        let path = folder / "\(UInt(bitPattern: key))-\(edge ?? 0)"
        let stored = try await WorkerPool.files.run {
            try Picture(fileAt: path).map { (picture: $0, modified: try Files.status(path).modified) }
        }
        guard let stored else { return await making(path, for: uri, edge: edge).value }
        if Time.now - stored.modified > Self.freshSeconds { _ = making(path, for: uri, edge: edge) }
        return Thumbnail(picture: stored.picture, path: path)
    }

    /// The same for all songs of an album, until a scan finds their folder or the one above it changed.
    private nonisolated static func key(of uri: URI, in catalog: CatalogLookup) throws -> Int? {
        guard let song = try catalog.song(at: uri) else { return nil }
        let path = song.fileURI.parent
        var hash = StableHash(of: (path / (song.tags[.album] ?? song.uri.bytes)).bytes)
        hash.add(song.tags.valuesWithFallback(.albumArtist).first ?? "")
        for folder in try [path, path.parent].compactMap(catalog.folder) {
            hash.add(folder.modified)
            hash.add(folder.digest)
        }
        return hash.value
    }

    private func making(_ path: FilePath, for uri: URI, edge: Int?) -> Task<Thumbnail?, Never> {
        let task =
            underWay[path]
            ?? Loop.spawn { [self] in
                defer { underWay[path] = nil }
                guard let picture = try? await picture(for: uri, edge: edge) else { return nil }
                do {
                    try await store(picture.data, at: path)
                    return Thumbnail(picture: picture, path: path)
                } catch {
                    Log.warnOnce("cannot keep thumbnails: \((error as? SystemError)?.reason ?? "\(error)")")
                    return Thumbnail(picture: picture, path: nil)
                }
            }
        underWay[path] = task
        return task
    }

    /// What FFmpeg cannot read is left as it is, since a browser may know more formats.
    private func picture(for uri: URI, edge: Int?) async throws -> Picture? {
        guard let data = try await covers.picture(for: uri)?.data, let type = Picture.mimeType(of: data) else {
            return nil
        }
        let small = try await workers.run { edge.flatMap { try? ImageScaler.jpeg(of: data, mimeType: type, edge: $0) } }
        return Picture(data: small ?? data, mimeType: small == nil ? type : "image/jpeg")
    }

    private func store(_ data: Bytes, at path: FilePath) async throws {
        bytesUntilPruning -= data.count
        let prunes = bytesUntilPruning < 0
        if prunes { bytesUntilPruning = Self.bytesBetweenPrunings }
        try await WorkerPool.files.run { [folder] in
            try Files.makeFolders(folder)
            if prunes { try Self.removeOldest(in: folder) }
            try Files.replace(path, with: data)
        }
    }

    private nonisolated static func removeOldest(in folder: FilePath) throws {
        var total = 0
        for entry in try Files.list(folder).sorted(by: { $0.status.modified > $1.status.modified })
        where entry.status.kind == .file {
            total += entry.status.size
            if total > byteLimit { try? Files.remove(folder / entry.name) }
        }
    }
}
