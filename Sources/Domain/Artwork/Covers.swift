import Catalog
import Codecs
import Model
import Platform
import Sources

/// Finds the picture that stands for a song or a folder.
public struct Covers: Sendable {
    private let catalog: Catalog
    private let sources: SourceMap

    public init(catalog: Catalog, sources: SourceMap) {
        self.catalog = catalog
        self.sources = sources
    }

    /// The cover of a song, or of a folder whose URI ends in a slash.
    /// Without an image file, an embedded picture serves.
    @Loop public func picture(for uri: URI) async throws -> Picture? {
        let song = try catalog.lookUp { try $0.song(at: uri) ?? Self.firstSong(inFolder: uri, $0) }
        let folder = (song?.fileURI ?? uri).parent
        guard folder.isConfined, let source = sources.source(of: folder) else { return nil }
        // What is kept offline is served without touching the source.
        if source.keepsOffline, let copy = try await offlineCover(in: folder) { return copy }
        return try await sources.workers(for: folder).run {
            imageFile(in: folder, of: source)
                ?? song.flatMap { try? AudioReader.picture(at: sources.audioLocation(of: $0)) }
        }
    }

    /// The cover beside a file that is outside every source.
    public func picture(beside file: FilePath) async throws -> Picture? {
        try await WorkerPool.files.run {
            CoverFiles.paths(forFolder: file.parent, within: "/").lazy.compactMap(Picture.init(fileAt:)).first
        }
    }

    private static func firstSong(inFolder uri: URI, _ lookup: CatalogLookup) throws -> Song? {
        guard uri.bytes.hasSuffix("/"), let id = try lookup.folder(at: uri.parent)?.songs.first else { return nil }
        return try lookup.song(.library(id))
    }

    private func offlineCover(in folder: URI) async throws -> Picture? {
        try await WorkerPool.files.run { sources.offlineCopy(ofCoverIn: folder).flatMap(Picture.init(fileAt:)) }
    }

    /// The best image file. One that is damaged, or lies behind a forbidden link, gives way to the next best.
    private func imageFile(in folder: URI, of source: Source) -> Picture? {
        guard let path = try? sources.path(of: folder) else { return nil }
        for image in CoverFiles.paths(forFolder: path, within: source.path) {
            let uri = source.name / (image.relative(to: source.path) ?? "")
            if let allowed = try? sources.path(of: uri), let picture = Picture(fileAt: allowed) { return picture }
        }
        return nil
    }
}
