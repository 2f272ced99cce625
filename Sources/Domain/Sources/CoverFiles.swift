import Platform
import Text

/// Finds the image files that stand for a folder, such as `cover.jpg`.
public enum CoverFiles {
    /// The names of covers without their suffixes, best first.
    private static let stems: [Bytes] = ["cover", "folder", "front", "album", "albumart", "artwork"]
    /// The last words of covers with longer names, such as `Band - Album - Front`, best first.
    private static let frontWords: [Bytes] = ["front", "frontcover", "cover", "folder", "albumartsmall"]
    /// Before one of those, these mark another part of the package.
    private static let otherWords: Set<Bytes> = ["back", "rear", "inside", "inlay", "inner", "booklet", "cd"]
    /// The suffixes of covers, best first.
    private static let suffixes: [Bytes] = ["png", "jpg", "jpeg", "webp", "jxl", "avif", "gif", "bmp", "tiff", "tif"]
    /// The folders in which people keep an album's pictures.
    private static let pictureFolders: Set<Bytes> = ["art", "artwork", "cover", "covers", "images", "scan", "scans"]
    /// A folder with more names than this is not read for each request.
    private static let largeFolder: Int = 500
    /// The names that are tried in a large folder before it is read.
    private static let commonNames: [Bytes] = ["cover", "Cover", "folder", "Folder", "front", "Front"].flatMap {
        (stem: Bytes) in suffixes.prefix(4).map { "\(stem).\($0)" }
    }
    private static let largeFolders: ListingCache = ListingCache {
        preference(ofName: $0) != nil || pictureFolders.contains($0.lowercasedASCII)
    }

    /// The name's place among all names of covers, where lower is better; nil for a file that is no cover.
    static func preference(ofName name: Bytes) -> Int? {
        guard let suffix = suffixes.firstIndex(of: name.fileSuffix), let rank = rank(ofStem: name.withoutSuffix) else {
            return nil
        }
        return rank * suffixes.count + suffix
    }

    /// The best of the folder's covers that is usable, or else of those in its folder of scans. May block.
    /// A folder such as `CD1` or `12" Vinyl 02` also has those of the album above it, unless that is outside `root`.
    public static func best(forFolder path: FilePath, within root: FilePath, isUsable: (FilePath) -> Bool) -> FilePath?
    {
        let inheritsCovers = path.fileName.namesDisc && path.parent.isWithin(root)
        return best(around: path, isUsable) ?? (inheritsCovers ? best(around: path.parent, isUsable) : nil)
    }

    private static func rank(ofStem stem: Bytes) -> Int? {
        if let rank = stems.firstIndex(of: stem.lowercasedASCII) { return rank }
        let words = stem.runsOfLetters
        // Windows Media Player writes `AlbumArt_{id}_Large`.
        if words.first == "albumart", words.last == "large" { return stems.count }
        guard let rank = words.last.flatMap(frontWords.firstIndex) else { return nil }
        let isOtherPart = words.last != "front" && words.dropLast().last.map(otherWords.contains) == true
        return isOtherPart ? nil : stems.count + rank
    }

    private static func best(around folder: FilePath, _ isUsable: (FilePath) -> Bool) -> FilePath? {
        do {
            if let names = try Files.names(in: folder, limit: largeFolder) {
                return paths(around: folder, names: names).first(where: isUsable)
            }
            let common = commonNames.map { folder / $0 }.first { Files.kind($0) == .file && isUsable($0) }
            return try common ?? paths(around: folder, names: largeFolders.names(in: folder)).first(where: isUsable)
        } catch {
            return nil
        }
    }

    private static func paths(around folder: FilePath, names: [Bytes]) -> [FilePath] {
        let scans = names.filter { pictureFolders.contains($0.lowercasedASCII) }.sorted().map { folder / $0 }
        return covers(among: names, in: folder)
            + scans.flatMap { covers(among: (try? Files.names(in: $0)) ?? [], in: $0) }
    }

    private static func covers(among names: [Bytes], in folder: FilePath) -> [FilePath] {
        let covers = names.compactMap { name in preference(ofName: name).map { (preference: $0, name: name) } }
        return covers.sorted(by: <).map { folder / $0.name }
    }
}
