import Model
import Platform
import Text

/// A list of `KEY=value` items. A value is read only when asked for, since it may be a large picture.
struct VorbisComments {
    private let source: ByteSource
    private let range: Range<Int>

    init(in source: ByteSource, range: Range<Int>) { (self.source, self.range) = (source, range) }

    func tagsAndCueSheet() throws -> (tags: Tags, cueSheet: Bytes?) {
        var collector = TagCollector()
        var cueSheet: Bytes?
        try forEachItem { key, value in
            try collector.add(named: key) { [try source.read(value, limit: TagLimits.textBytes)] }
            if Self.key(key, is: Self.cueSheetKey) { cueSheet = try source.read(value, limit: TagLimits.cueSheetBytes) }
        }
        return (collector.tags, cueSheet)
    }

    func comments() throws -> [Comment] {
        var comments: [Comment] = []
        try forEachItem { key, value in
            guard !Self.key(key, is: Self.pictureKey) else { return }
            comments.append((key, try source.read(value, limit: TagLimits.textBytes)))
        }
        return comments
    }

    func offerPictures(to choice: inout PictureChoice) throws {
        try forEachItem { key, value in
            guard Self.key(key, is: Self.pictureKey) else { return }
            try choice.consider {
                EmbeddedPicture(flacBlock: try source.read(value, limit: Picture.sizeLimit / 3 * 4).base64Decoded)
            }
        }
    }

    private static let cueSheetKey: Bytes = "cuesheet"
    private static let pictureKey: Bytes = "metadata_block_picture"

    private static func key(_ key: Bytes, is name: Bytes) -> Bool {
        key.count == name.count && key.lowercasedASCII == name
    }

    /// Stops at the first item that overruns the list, so the sound ones before it still count.
    private func forEachItem(_ visit: (_ key: Bytes, _ value: Range<Int>) throws -> Void) throws {
        let vendorLength = try source.read(range, limit: 4).littleEndian(at: 0, width: 4)
        var rest = range.dropFirst(4 + vendorLength)
        let count = try source.read(rest, limit: 4).littleEndian(at: 0, width: 4)
        rest = rest.dropFirst(4)
        for _ in 0..<min(count, TagLimits.itemsPerTag) {
            let start = try source.read(rest, limit: 4 + TagLimits.keyBytes)
            let length = start.littleEndian(at: 0, width: 4)
            guard 4 + length <= rest.count else { return }
            let item = rest.dropFirst(4).prefix(length)
            rest = rest.dropFirst(4 + length)
            guard let separator = start.array.dropFirst(4).prefix(length).firstIndex(of: UInt8(ascii: "=")),
                separator > 4
            else { continue }
            try visit(start.part(from: 4, count: separator - 4), item.dropFirst(separator - 3))
        }
    }
}
