/// Bounds on the work and memory that one file can claim. Each is far above real use.
enum TagLimits {
    /// How many tags may be piled up at either end of a file.
    static let tagsPerEnd: Int = 16
    static let itemsPerTag: Int = 10_000
    static let keyBytes: Int = 256
    static let textBytes: Int = 256 << 10
    static let cueSheetBytes: Int = 1 << 20
}
