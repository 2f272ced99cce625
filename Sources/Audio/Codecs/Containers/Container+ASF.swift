import Model
import Platform
import Text

/// WMA's container: objects that start with a GUID and a size. The first four bytes tell the GUIDs apart.
extension Container {
    private enum Object: Int {
        case fileProperties = 0x8CAB_DCA1
        case description = 0x75B2_2633
        case attributes = 0xD2D0_A440
        case headerExtension = 0x5FBF_03B5
        case metadata = 0xC5F8_CBEA
        case metadataLibrary = 0x4423_1C94
    }

    static let asfMagic: Bytes = Bytes([0x30, 0x26, 0xB2, 0x75])

    /// Those that differ from a tag's name by more than `WM/`.
    private static let attributeNames: [Bytes: Bytes] = [
        "Author": "artist", "WM/AlbumTitle": "album", "WM/PartOfSet": "discnumber", "WM/Track": "zero-based-track",
        "WM/ContentGroupDescription": "grouping", "WM/OriginalReleaseYear": "originalyear",
        "WM/OriginalReleaseTime": "originaldate", "WM/AlbumSortOrder": "albumsort", "WM/ArtistSortOrder": "artistsort",
        "WM/AlbumArtistSortOrder": "albumartistsort", "WM/TitleSortOrder": "titlesort",
        "WM/ComposerSortOrder": "composersort",
    ]

    mutating func readASF() throws {
        let size = try source.read(content, limit: 24).littleEndian(at: 16, width: 6)
        let data = content.dropFirst(size)
        audio = data.prefix(try source.read(data, limit: 24).littleEndian(at: 16, width: 6)).dropFirst(50)
        try readObjects(in: content.prefix(size).dropFirst(30), isNested: false)
    }

    private mutating func readObjects(in range: Range<Int>, isNested: Bool) throws {
        var (rest, extended) = (range, Range<Int>?.none)
        for _ in 0..<100 where rest.count >= 24 {
            let header = try source.read(rest, limit: 34)
            let size = max(24, header.littleEndian(at: 16, width: 6))
            let body = rest.prefix(size).dropFirst(24)
            rest = rest.dropFirst(size)
            switch Object(rawValue: header.littleEndian(at: 0, width: 4)) {
            case .fileProperties:
                // FFmpeg distrusts this length once a tagger has changed the file's size.
                let times = try source.read(body.dropFirst(40), limit: 24)
                let seconds =
                    Double(times.littleEndian(at: 0, width: 6)) / 1e7 - Double(times.littleEndian(at: 16, width: 4))
                    / 1e3
                if seconds > 0 { statedDuration = seconds }
            case .description:
                var texts = body.dropFirst(10)
                for (index, name) in (["Title", "Author", "Copyright", "Description"] as [Bytes]).enumerated() {
                    let length = header.littleEndian(at: 24 + 2 * index, width: 2)
                    try addAttribute(name, type: 0, value: texts.prefix(length))
                    texts = texts.dropFirst(length)
                }
            case .attributes: try readAttributes(in: body, areLarge: false)
            case .metadata, .metadataLibrary: try readAttributes(in: body, areLarge: true)
            case .headerExtension: extended = body.dropFirst(22)
            case nil: break
            }
        }
        // It holds the second and later values of a tag, wherever it stands.
        if let extended, !isNested { try readObjects(in: extended, isNested: true) }
    }

    /// The older kind has its type and length after the name, and the newer before it.
    private mutating func readAttributes(in range: Range<Int>, areLarge: Bool) throws {
        var rest = range
        func take(_ count: Int) -> Range<Int> {
            defer { rest = rest.dropFirst(count) }
            return rest.prefix(count)
        }
        func number(_ width: Int) throws -> Int {
            try source.read(take(width), limit: width).littleEndian(at: 0, width: width)
        }
        for _ in 0..<(try number(2)) where !rest.isEmpty && items.count + pictures.count < TagLimits.itemsPerTag {
            if areLarge { _ = take(4) }
            let nameLength = try number(2)
            let early = areLarge ? (type: try number(2), length: try number(4)) : nil
            let name = Self.text(try source.read(take(nameLength), limit: TagLimits.keyBytes))
            let (type, length) = try early ?? (type: number(2), length: number(2))
            try addAttribute(name, type: type, value: take(length))
        }
    }

    private mutating func addAttribute(_ name: Bytes, type: Int, value: Range<Int>) throws {
        if name == "WM/Picture" {
            return pictures.append { [source] in
                // The kind and the size come first, and the data last.
                let head = try source.read(value, limit: 5)
                return EmbeddedPicture(
                    data: try source.read(
                        value.suffix(head.littleEndian(at: 1, width: 4)), limit: Picture.sizeLimit + 1),
                    declaredType: Bytes(), isFrontCover: head.byte(at: 0) == EmbeddedPicture.frontCoverKind)
            }
        }
        guard type == 0 || (3...5).contains(type) else { return }
        let data = try source.read(value, limit: TagLimits.textBytes)
        let text = type == 0 ? Self.text(data) : "\(data.littleEndian(at: 0, width: 7))"
        let key = Self.attributeNames[name] ?? (name.removing(prefix: "WM/") ?? name).replacing("/", with: " ")
        // Some programs write a value in two places.
        if !text.isEmpty, !items.contains(where: { $0.key.lowercasedASCII == key.lowercasedASCII && $0.value == text })
        {
            items.append((key, text))
        }
    }

    private static func text(_ utf16: Bytes) -> Bytes { utf16.fromUTF16(isBigEndian: false).trimmed }
}
