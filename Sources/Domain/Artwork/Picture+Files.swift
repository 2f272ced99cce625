import Model
import Platform

extension Picture {
    /// How each kind of image file begins.
    private static let signatures: [(offset: Int, start: Bytes, type: Bytes)] = [
        (0, Bytes([0xFF, 0xD8]), "jpeg"),
        (1, "PNG", "png"),
        (8, "WEBP", "webp"),
        (0, "GIF8", "gif"),
        (0, "BM", "bmp"),
        (0, "II*", "tiff"),
        (0, "MM\0*", "tiff"),
        (4, "ftyp", "avif"),
        (0, Bytes([0xFF, 0x0A]), "jxl"),
        (4, "JXL ", "jxl"),
    ]

    private static let longestSignature: Int = 12

    /// Whether the file begins as an image does, and is not too large. May block.
    static func isImageFile(_ path: FilePath) -> Bool {
        guard let (file, size) = try? Files.openRegular(path), size <= sizeLimit else { return false }
        return (try? file.read(at: 0, count: longestSignature)).flatMap(mimeType(of:)) != nil
    }

    /// Nil if the file cannot be read or is no image. May block.
    init?(fileAt path: FilePath) {
        guard let data = try? Files.read(path, limit: Self.sizeLimit), let type = Self.mimeType(of: data) else {
            return nil
        }
        self.init(data: data, mimeType: type)
    }

    /// The type that the first bytes show; nil if they are not those of an image.
    static func mimeType(of data: Bytes) -> Bytes? {
        signatures.first { data.matches($0.start, at: $0.offset) }.map { "image/" + $0.type }
    }
}
