import Catalog
import Codecs
import Model
import Platform
import Sources

/// Finds and reads the picture that stands for a song or a folder.
@Loop public final class Covers {
    private let catalog: Catalog
    private let sources: SourceMap
    private let recent: RecentPictures = RecentPictures()

    public init(catalog: Catalog, sources: SourceMap) {
        self.catalog = catalog
        self.sources = sources
    }

    // MARK: Finding

    /// The cover of a song, or of a folder whose URI ends in a slash.
    /// Without an image file, an embedded picture serves.
    public func find(for uri: URI, timeLimit: TimeSpan? = nil) async throws -> Cover? {
        let song = try catalog.lookUp { try $0.song(at: uri) ?? Self.firstSong(inFolder: uri, $0) }
        let folder = (song?.fileURI ?? uri).parent
        guard folder.isConfined, let source = sources.source(of: folder) else { return nil }
        // What is kept offline is served without touching the source.
        if source.keepsOffline, let copy = try await offlineCover(in: folder) { return Cover(.file(copy, folder: nil)) }
        let file = try await sources.read(in: folder, timeLimit: timeLimit) { self.imageFile(in: folder, of: source) }
        return file.map { Cover(.file($0, folder: folder)) } ?? song.map { Cover(.songInPlaceOfFile($0)) }
    }

    /// The cover beside a file that is outside every source.
    public func find(beside file: FilePath) async throws -> Cover? {
        let path = try await WorkerPool.files.run {
            CoverFiles.best(forFolder: file.parent, within: "/", isUsable: Picture.isImageFile)
        }
        return path.map { Cover(.file($0, folder: nil)) }
    }

    private static func firstSong(inFolder uri: URI, _ lookup: CatalogLookup) throws -> Song? {
        guard uri.bytes.hasSuffix("/"), let id = try lookup.folder(at: uri.parent)?.songs.first else { return nil }
        return try lookup.song(.library(id))
    }

    private func offlineCover(in folder: URI) async throws -> FilePath? {
        try await WorkerPool.files.run { [sources] in
            sources.offlineCopy(ofCoverIn: folder).flatMap { Picture.isImageFile($0) ? $0 : nil }
        }
    }

    /// The best image file. One that is damaged, or lies behind a forbidden link, gives way to the next best.
    private nonisolated func imageFile(in folder: URI, of source: Source) -> FilePath? {
        guard let path = try? sources.path(of: folder) else { return nil }
        return CoverFiles.best(forFolder: path, within: source.path) { image in
            let uri = source.name / (image.relative(to: source.path) ?? "")
            return (try? sources.path(of: uri)).map(Picture.isImageFile) == true
        }
    }

    // MARK: Reading. Each gives nil if there proves to be no picture.

    /// Of an image file, only the piece is read. An embedded picture is kept for the pieces that follow.
    public func piece(of cover: Cover, at offset: Int, count: Int) async throws -> PicturePiece? {
        switch cover.place {
        case .file(let path, let folder):
            return try await read(in: folder) {
                let (file, size) = try Files.openRegular(path)
                let data = try file.read(at: offset, count: min(count, size - offset))
                return PicturePiece(totalSize: size, mimeType: nil, data: data)
            }
        case .song(let song), .songInPlaceOfFile(let song):
            let kept = offset > 0 ? recent.picture(of: song.uri) : nil
            guard let picture = kept != nil ? kept : try await picture(of: cover) else { return nil }
            let hasMore = offset + count < picture.data.count
            if hasMore { recent.keep(picture, of: song.uri) } else { recent.forget(song.uri) }
            return PicturePiece(
                totalSize: picture.data.count, mimeType: picture.mimeType,
                data: picture.data.part(from: offset, count: count))
        }
    }

    func picture(of cover: Cover) async throws -> Picture? {
        switch cover.place {
        case .file(let path, let folder): try await read(in: folder) { Picture(fileAt: path) }
        case .song(let song): try await sources.readAudio(of: song) { try AudioReader.picture(at: $0) }
        case .songInPlaceOfFile(let song): try await sources.readAudio(of: song) { try? AudioReader.picture(at: $0) }
        }
    }

    private func read<Result: Sendable>(in folder: URI?, _ work: @escaping @Sendable () throws -> Result) async throws
        -> Result
    {
        guard let folder else { return try await WorkerPool.files.run(work) }
        return try await sources.read(in: folder, work)
    }
}
