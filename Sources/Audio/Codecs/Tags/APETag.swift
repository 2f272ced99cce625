import Model
import Platform
import Text

/// An APEv1 or APEv2 tag, found by its footer.
struct APETag {
    /// A key, and where its value is. The values in one text are separated by zeros.
    private struct Item {
        let key: Bytes
        let isText: Bool
        let value: Range<Int>
    }

    /// The size of the footer, and of the header that may stand before the items.
    private static let footerSize: Int = 32
    /// An item is its value's length and its flags in four bytes each, a key that ends in a zero, and the value.
    private static let keyOffset: Int = 8
    private static let magic: Bytes = "APETAGEX"

    /// Where the tag begins, with its optional header.
    let start: Int
    private let source: ByteSource
    private let body: Range<Int>
    private let itemCount: Int

    init?(in source: ByteSource, endingAt end: Int) throws {
        let footer = try source.read(at: end - Self.footerSize, count: Self.footerSize)
        // The size counts the items and the footer.
        let size = footer.littleEndian(at: 12, width: 4)
        guard footer.hasPrefix(Self.magic), size >= Self.footerSize, size <= end else { return nil }
        self.source = source
        body = end - size..<end - Self.footerSize
        itemCount = min(footer.littleEndian(at: 16, width: 4), TagLimits.itemsPerTag)
        let headerStart = body.lowerBound - Self.footerSize
        let hasHeader = try source.matches(Self.magic, at: headerStart)
        start = hasHeader ? headerStart : body.lowerBound
    }

    func tags() throws -> Tags {
        var collector = TagCollector()
        for item in try items() where item.isText { try collector.add(named: item.key) { try values(of: item) } }
        return collector.tags
    }

    func comments() throws -> [Comment] {
        try items().filter(\.isText).flatMap { item in try values(of: item).map { Comment(key: item.key, value: $0) } }
    }

    func offerPictures(to choice: inout PictureChoice) throws {
        for item in try items() where !item.isText && item.value.count <= Picture.sizeLimit {
            guard let kind = item.key.lowercasedASCII.removing(prefix: "cover art ") else { continue }
            try choice.consider {
                // A file name precedes the picture.
                guard let (_, data) = try source.read(item.value, limit: Picture.sizeLimit).cut(at: "\0") else {
                    return nil
                }
                return EmbeddedPicture(data: data, isFrontCover: kind == "(front)")
            }
        }
    }

    private func values(of item: Item) throws -> [Bytes] {
        try source.read(item.value, limit: TagLimits.textBytes).pieces(between: "\0").map(source.text.decode)
    }

    /// Stops at the first item that overruns the tag.
    private func items() throws -> [Item] {
        var items: [Item] = []
        var rest = body
        while items.count < itemCount {
            let opening = try source.read(rest, limit: Self.keyOffset + TagLimits.keyBytes)
            guard let keyEnd = opening.array.dropFirst(Self.keyOffset).firstIndex(of: 0) else { break }
            let valueLength = opening.littleEndian(at: 0, width: 4)
            let valueOffset = keyEnd + 1
            guard valueOffset + valueLength <= rest.count else { break }
            let isText = opening.littleEndian(at: 4, width: 4).bits(1...2) == 0
            let value = rest.dropFirst(valueOffset).prefix(valueLength)
            items.append(Item(key: Bytes(opening.array[Self.keyOffset..<keyEnd]), isText: isText, value: value))
            rest = value.upperBound..<rest.upperBound
        }
        return items
    }
}
