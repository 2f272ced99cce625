import Codecs
import Model
import Platform
import Repositories
import Text

/// Finds the image that stands for a folder.
public struct Covers: Sendable {
    private static let names: [Bytes] = ["cover", "folder", "front", "album"]
    private static let suffixes: [Bytes] = ["png", "jpg", "jpeg", "webp", "jxl", "avif", "gif", "bmp", "tiff", "tif"]

    private let library: Library
    private let sources: Sources

    public init(library: Library, sources: Sources) { (self.library, self.sources) = (library, sources) }

    /// For a song, or for a folder whose URI ends in a slash. Without an image file, an embedded picture serves.
    @Loop public func picture(for uri: Bytes) async throws -> Picture? {
        let song = try await library.read { catalog in
            try catalog.song(at: uri)
                ?? catalog.folder(at: uri.parent)?.songs.first.flatMap {
                    uri.hasSuffix("/") ? try catalog.songs.song($0)?.song : nil
                }
        }
        let folder = (song?.fileURI ?? uri).parent
        guard folder.isConfinedPath, let source = sources.source(of: folder) else { return nil }
        // What is kept offline is served without touching the source.
        let (coverCopy, songCopy) = (
            sources.offlineCopy(of: folder + "/"), song.flatMap { sources.offlineCopy(of: $0.fileURI) }
        )
        if let coverCopy { return try await WorkerPool.files.run { Self.picture(at: coverCopy) } }
        return try await sources.workers(for: folder).run { [sources] in
            let images = (try? sources.path(of: folder)).map { Self.paths(forFolder: $0, within: source.path) } ?? []
            let allowed = images.lazy.filter {
                (try? sources.path(of: source.name / ($0.relative(to: source.path) ?? ""))) != nil
            }
            return allowed.compactMap(Self.picture).first
                ?? song.flatMap { try? Media.picture(at: songCopy ?? sources.location(of: $0)) }
        }
    }

    /// Lower is better; nil for a file that is no cover.
    static func preference(ofName name: Bytes) -> Int? {
        guard let stem = names.firstIndex(of: name.withoutSuffix.lowercasedASCII),
            let suffix = suffixes.firstIndex(of: name.fileSuffix)
        else { return nil }
        return stem * suffixes.count + suffix
    }

    /// Best first. A folder such as `CD1` or `Disc 2` also has those of the album above it, unless that is outside `root`.
    static func paths(forFolder path: Bytes, within root: Bytes) -> [Bytes] {
        let own = ((try? Files.list(path)) ?? []).compactMap { entry in
            preference(ofName: entry.name).map { (preference: $0, name: entry.name) }
        }
        let isDisc = path.fileName.offsetOfDiscNumbering == 0
        let above = isDisc && path.parent.isWithin(root) ? paths(forFolder: path.parent, within: path.parent) : []
        return own.sorted(by: <).map { path / $0.name } + above
    }

    /// An image that is damaged or cannot be read gives way to the next best.
    public static func picture(inFolder path: Bytes, within root: Bytes) -> Picture? {
        paths(forFolder: path, within: root).lazy.compactMap(picture).first
    }

    static func picture(at path: Bytes) -> Picture? {
        guard let data = try? Files.read(path, limit: Picture.sizeLimit), let type = mimeType(of: data) else {
            return nil
        }
        return Picture(data: data, mimeType: type)
    }

    static func mimeType(of data: Bytes) -> Bytes? {
        let signatures: [(offset: Int, start: Bytes, type: Bytes)] = [
            (0, Bytes([0xFF, 0xD8]), "jpeg"), (1, "PNG", "png"), (8, "WEBP", "webp"), (0, "GIF8", "gif"),
            (0, "BM", "bmp"),
            (0, "II*", "tiff"), (0, "MM\0*", "tiff"), (4, "ftyp", "avif"), (0, Bytes([0xFF, 0x0A]), "jxl"),
            (4, "JXL ", "jxl"),
        ]
        return signatures.first { data.matches($0.start, at: $0.offset) }.map { "image/" + $0.type }
    }
}
