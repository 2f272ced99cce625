import Model
import Platform
import Text

/// A list of `KEY=value` items. A value is read only when asked for, since it may be a large picture.
///
/// The list is the encoder's name, a count and the items. The name and each item follow their length.
struct VorbisComments {
    /// The width of each length, and of the count.
    private static let numberSize: Int = 4
    private static let pictureKey: Bytes = "metadata_block_picture"
    /// The size of the largest picture in Base64.
    private static let pictureTextLimit: Int = Picture.sizeLimit / 3 * 4

    private let source: ByteSource
    private let range: Range<Int>

    init(in source: ByteSource, range: Range<Int>) {
        self.source = source
        self.range = range
    }

    func tagsAndCueSheet() throws -> (tags: Tags, cueSheet: Bytes?) {
        var collector = TagCollector()
        var cueSheet: Bytes?
        try forEachItem { key, value in
            try collector.add(named: key) { [try source.readText(value)] }
            if Self.key(key, is: Comment.cueSheetKey) {
                cueSheet = source.text.decode(try source.read(value, limit: TagLimits.cueSheetBytes))
            }
        }
        return (collector.tags, cueSheet)
    }

    /// Every item but the pictures.
    func comments() throws -> [Comment] {
        var comments: [Comment] = []
        try forEachItem { key, value in
            guard !Self.key(key, is: Self.pictureKey) else { return }
            comments.append(Comment(key: key, value: try source.readText(value)))
        }
        return comments
    }

    func offerPictures(to choice: inout PictureChoice) throws {
        try forEachItem { key, value in
            guard Self.key(key, is: Self.pictureKey) else { return }
            try choice.consider {
                EmbeddedPicture(flacBlock: try source.read(value, limit: Self.pictureTextLimit).base64Decoded)
            }
        }
    }

    /// Compares in any letter case. The lengths come first, which spares most keys a copy.
    private static func key(_ key: Bytes, is name: Bytes) -> Bool {
        key.count == name.count && key.lowercasedASCII == name
    }

    /// Stops at the first item that overruns the list, so the sound ones before it still count.
    private func forEachItem(_ visit: (_ key: Bytes, _ value: Range<Int>) throws -> Void) throws {
        let numberSize = Self.numberSize
        let encoderNameLength = try source.read(range, limit: numberSize).littleEndian(at: 0, width: numberSize)
        var rest = range.dropFirst(numberSize + encoderNameLength)
        let count = try source.read(rest, limit: numberSize).littleEndian(at: 0, width: numberSize)
        rest = rest.dropFirst(numberSize)
        for _ in 0..<min(count, TagLimits.itemsPerTag) {
            let opening = try source.read(rest, limit: numberSize + TagLimits.keyBytes)
            let length = opening.littleEndian(at: 0, width: numberSize)
            guard numberSize + length <= rest.count else { return }
            let item = rest.prefix(numberSize + length)
            rest = rest.dropFirst(item.count)
            let text = opening.array.dropFirst(numberSize).prefix(length)
            guard let separator = text.firstIndex(of: UInt8(ascii: "=")), separator > text.startIndex else { continue }
            try visit(Bytes(text[..<separator]), item.dropFirst(separator + 1))
        }
    }
}
