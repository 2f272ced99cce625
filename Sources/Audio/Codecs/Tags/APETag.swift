import Model
import Platform
import Text

/// An APEv1 or APEv2 tag, found by its footer.
struct APETag {
    private struct Item {
        let key: Bytes
        let isText: Bool
        let value: Range<Int>
    }

    private static let footerSize: Int = 32
    private static let magic: Bytes = "APETAGEX"

    /// Where the tag begins, with its optional header.
    let start: Int
    private let source: ByteSource
    private let body: Range<Int>
    private let itemCount: Int

    init?(in source: ByteSource, endingAt end: Int) throws {
        let footer = try source.read(at: end - Self.footerSize, count: Self.footerSize)
        let size = footer.littleEndian(at: 12, width: 4)
        guard footer.hasPrefix(Self.magic), size >= Self.footerSize, size <= end else { return nil }
        self.source = source
        body = end - size..<end - Self.footerSize
        itemCount = min(footer.littleEndian(at: 16, width: 4), TagLimits.itemsPerTag)
        let header = body.lowerBound - Self.footerSize
        start = try source.read(at: header, count: Self.magic.count) == Self.magic ? header : body.lowerBound
    }

    func tags() throws -> Tags {
        var collector = TagCollector()
        for item in try items() where item.isText { try collector.add(named: item.key) { try values(of: item) } }
        return collector.tags
    }

    func comments() throws -> [Comment] {
        try items().filter(\.isText).flatMap { item in try values(of: item).map { (item.key, $0) } }
    }

    func offerPictures(to choice: inout PictureChoice) throws {
        for item in try items() where !item.isText && item.value.count <= Picture.sizeLimit {
            guard let kind = item.key.lowercasedASCII.removing(prefix: "cover art ") else { continue }
            try choice.consider {
                // A file name precedes the picture.
                try source.read(item.value, limit: Picture.sizeLimit).cut(at: "\0").flatMap {
                    EmbeddedPicture(data: $0.after, declaredType: Bytes(), isFrontCover: kind == "(front)")
                }
            }
        }
    }

    private func values(of item: Item) throws -> [Bytes] {
        try source.read(item.value, limit: TagLimits.textBytes).pieces(between: "\0").map(\.fromUnknownEncoding)
    }

    private func items() throws -> [Item] {
        var items: [Item] = []
        var rest = body
        while items.count < itemCount {
            let header = try source.read(rest, limit: 8 + TagLimits.keyBytes)
            let length = header.littleEndian(at: 0, width: 4)
            guard let keyEnd = header.array.dropFirst(8).firstIndex(of: 0), keyEnd + 1 + length <= rest.count
            else { break }
            let value = rest.dropFirst(keyEnd + 1).prefix(length)
            items.append(Item(key: header.part(from: 8, count: keyEnd - 8), isText: header[4] & 6 == 0, value: value))
            rest = value.upperBound..<rest.upperBound
        }
        return items
    }
}
