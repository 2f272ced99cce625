import Platform
import Text

/// Finds the image files that stand for a folder, such as `cover.jpg`.
public enum CoverFiles {
    /// The names of covers without their suffixes, best first.
    private static let stems: [Bytes] = ["cover", "folder", "front", "album"]
    /// The suffixes of covers, best first.
    private static let suffixes: [Bytes] = ["png", "jpg", "jpeg", "webp", "jxl", "avif", "gif", "bmp", "tiff", "tif"]

    /// The name's place among all names of covers, where lower is better; nil for a file that is no cover.
    static func preference(ofName name: Bytes) -> Int? {
        guard let stem = stems.firstIndex(of: name.withoutSuffix.lowercasedASCII),
            let suffix = suffixes.firstIndex(of: name.fileSuffix)
        else { return nil }
        return stem * suffixes.count + suffix
    }

    /// The folder's covers, best first. May block.
    /// A folder such as `CD1` or `Disc 2` also has those of the album above it, unless that is outside `root`.
    public static func paths(forFolder path: FilePath, within root: FilePath) -> [FilePath] {
        let isDisc = path.fileName.offsetOfDiscNumbering == 0
        let inheritsCovers = isDisc && path.parent.isWithin(root)
        return paths(in: path) + (inheritsCovers ? paths(in: path.parent) : [])
    }

    private static func paths(in folder: FilePath) -> [FilePath] {
        let covers = ((try? Files.names(in: folder)) ?? []).compactMap { name in
            preference(ofName: name).map { (preference: $0, name: name) }
        }
        return covers.sorted(by: <).map { folder / $0.name }
    }
}
