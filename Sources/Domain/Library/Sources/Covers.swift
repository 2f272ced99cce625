import Model
import Platform

/// Finds the image that stands for a folder.
public enum Covers {
    private static let names: [Bytes] = ["cover", "folder", "front", "album"]
    private static let suffixes: [Bytes] = ["png", "jpg", "jpeg", "webp", "jxl", "avif", "gif", "bmp", "tiff", "tif"]

    /// Lower is better; nil for a file that is no cover.
    static func preference(ofName name: Bytes) -> Int? {
        guard let stem = names.firstIndex(of: name.withoutSuffix.lowercasedASCII),
            let suffix = suffixes.firstIndex(of: name.fileSuffix)
        else { return nil }
        return stem * suffixes.count + suffix
    }

    /// A cover that cannot be read gives way to the next best.
    public static func picture(inFolder path: Bytes) -> Picture? {
        let candidates = ((try? Files.list(path)) ?? []).compactMap { entry in
            preference(ofName: entry.name).map { (preference: $0, name: entry.name) }
        }
        for candidate in candidates.sorted(by: <) {
            if let data = try? Files.read(path / candidate.name, limit: Picture.sizeLimit), !data.isEmpty {
                return Picture(data: data, mimeType: nil)
            }
        }
        return nil
    }
}
