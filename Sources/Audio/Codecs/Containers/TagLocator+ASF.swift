import Model
import Platform
import Text

/// WMA's container: objects that start with a GUID and a size. The header object holds the others, and the data
/// object follows it.
extension TagLocator {
    /// The objects that are read, by the first four bytes of their GUIDs, which tell them apart.
    private enum ObjectKind: Int {
        case fileProperties = 0x8CAB_DCA1
        case description = 0x75B2_2633
        case attributes = 0xD2D0_A440
        case headerExtension = 0x5FBF_03B5
        case metadata = 0xC5F8_CBEA
        case metadataLibrary = 0x4423_1C94
    }

    static let asfMagic: Bytes = Bytes([0x30, 0x26, 0xB2, 0x75])

    private static let objectHeaderSize: Int = 24
    /// Where the content of three kinds of object starts, after their fields.
    private static let headerObjectContentOffset: Int = 30
    private static let dataObjectContentOffset: Int = 50
    private static let extensionContentOffset: Int = 46
    private static let objectLimit: Int = 100

    private static let textType: Int = 0
    private static let numberTypes: ClosedRange<Int> = 3...5
    /// The texts of the description object, in their order. A fifth, the rating, is not read.
    private static let descriptionNames: [Bytes] = ["Title", "Author", "Copyright", "Description"]
    /// The keys of those attributes that differ from a tag's name by more than `WM/`.
    private static let keysByAttributeName: [Bytes: Bytes] = [
        "Author": "artist", "WM/AlbumTitle": "album", "WM/PartOfSet": "discnumber", "WM/Track": "zero-based-track",
        "WM/ContentGroupDescription": "grouping", "WM/OriginalReleaseYear": "originalyear",
        "WM/OriginalReleaseTime": "originaldate", "WM/AlbumSortOrder": "albumsort", "WM/ArtistSortOrder": "artistsort",
        "WM/AlbumArtistSortOrder": "albumartistsort", "WM/TitleSortOrder": "titlesort",
        "WM/ComposerSortOrder": "composersort",
    ]

    mutating func readASF() throws {
        let headerSize = try sizeOfObject(startingIn: content)
        let data = content.dropFirst(headerSize)
        audio = data.prefix(try sizeOfObject(startingIn: data)).dropFirst(Self.dataObjectContentOffset)
        let headerExtension = try readObjects(in: content.prefix(headerSize).dropFirst(Self.headerObjectContentOffset))
        // The extension is read last wherever it stands, since it holds the second and later values of a tag.
        if let headerExtension { _ = try readObjects(in: headerExtension) }
    }

    private func sizeOfObject(startingIn range: Range<Int>) throws -> Int {
        try source.read(range, limit: Self.objectHeaderSize).littleEndian(at: 16, width: 6)
    }

    /// Reads a list of objects, and returns the content of any header extension among them.
    private mutating func readObjects(in range: Range<Int>) throws -> Range<Int>? {
        var rest = range
        var headerExtension: Range<Int>?
        for _ in 0..<Self.objectLimit where rest.count >= Self.objectHeaderSize {
            let kind = ObjectKind(rawValue: try source.read(rest, limit: 4).littleEndian(at: 0, width: 4))
            let object = rest.prefix(max(Self.objectHeaderSize, try sizeOfObject(startingIn: rest)))
            let body = object.dropFirst(Self.objectHeaderSize)
            rest = rest.dropFirst(object.count)
            switch kind {
            case .fileProperties: try readDuration(inFileProperties: body)
            case .description: try readDescription(in: body)
            case .attributes: try readAttributes(in: body, areLarge: false)
            case .metadata, .metadataLibrary: try readAttributes(in: body, areLarge: true)
            case .headerExtension: headerExtension = object.dropFirst(Self.extensionContentOffset)
            case nil: break
            }
        }
        return headerExtension
    }

    /// Takes the stated length, which FFmpeg distrusts once a tagger has changed the file's size.
    private mutating func readDuration(inFileProperties body: Range<Int>) throws {
        let properties = try source.read(body, limit: 64)
        // These count tenths of a microsecond, and milliseconds.
        let playSeconds = Double(properties.littleEndian(at: 40, width: 6)) / 1e7
        let prerollSeconds = Double(properties.littleEndian(at: 56, width: 4)) / 1e3
        if playSeconds > prerollSeconds { statedSeconds = playSeconds - prerollSeconds }
    }

    /// The description is the lengths of five texts, and then the texts.
    private mutating func readDescription(in body: Range<Int>) throws {
        var lengths = FieldCursor(source: source, rest: body)
        var texts = FieldCursor(source: source, rest: body.dropFirst(5 * 2))
        for name in Self.descriptionNames {
            try addAttribute(name, type: Self.textType, value: texts.take(lengths.takeNumber(width: 2)))
        }
    }

    /// Reads a count and that many attributes. The older kind has its type and length after the name, and the
    /// newer, large kind before it.
    private mutating func readAttributes(in body: Range<Int>, areLarge: Bool) throws {
        let languageAndStreamSize = 4
        var fields = FieldCursor(source: source, rest: body)
        let count = try fields.takeNumber(width: 2)
        for _ in 0..<count where !fields.rest.isEmpty && hasRoomForItems {
            let name: Range<Int>
            let type: Int
            let valueLength: Int
            if areLarge {
                _ = fields.take(languageAndStreamSize)
                let nameLength = try fields.takeNumber(width: 2)
                type = try fields.takeNumber(width: 2)
                valueLength = try fields.takeNumber(width: 4)
                name = fields.take(nameLength)
            } else {
                name = fields.take(try fields.takeNumber(width: 2))
                type = try fields.takeNumber(width: 2)
                valueLength = try fields.takeNumber(width: 2)
            }
            let nameText = Self.text(try source.read(name, limit: TagLimits.keyBytes))
            try addAttribute(nameText, type: type, value: fields.take(valueLength))
        }
    }

    private mutating func addAttribute(_ name: Bytes, type: Int, value: Range<Int>) throws {
        if name == "WM/Picture" { return pictures.append { [source] in try Self.picture(in: value, of: source) } }
        guard type == Self.textType || Self.numberTypes.contains(type) else { return }
        let data = try source.read(value, limit: TagLimits.textBytes)
        let text = type == Self.textType ? Self.text(data) : "\(data.littleEndian(at: 0, width: 7))"
        let key = Self.keysByAttributeName[name] ?? (name.removing(prefix: "WM/") ?? name).replacing("/", with: " ")
        // Some programs write a value in two places.
        let isKnown = items.contains { $0.value == text && $0.key.lowercasedASCII == key.lowercasedASCII }
        if !text.isEmpty, !isKnown { items.append(Comment(key: key, value: text)) }
    }

    /// In a picture's attribute, the kind and the size come first, and the data last.
    private static func picture(in value: Range<Int>, of source: ByteSource) throws -> EmbeddedPicture? {
        var fields = FieldCursor(source: source, rest: value)
        let kind = try fields.takeNumber(width: 1)
        let size = try fields.takeNumber(width: 4)
        return EmbeddedPicture(
            data: try source.read(value.suffix(size), limit: EmbeddedPicture.readLimit),
            isFrontCover: kind == EmbeddedPicture.frontCoverKind)
    }

    private static func text(_ utf16: Bytes) -> Bytes { utf16.fromUTF16(isBigEndian: false).trimmed }
}

/// Takes the fields of an ASF object one after another. Past the end they are empty, or zero.
private struct FieldCursor {
    let source: ByteSource
    var rest: Range<Int>

    mutating func take(_ count: Int) -> Range<Int> {
        defer { rest = rest.dropFirst(count) }
        return rest.prefix(count)
    }

    mutating func takeNumber(width: Int) throws -> Int {
        let field = take(width)
        return try source.read(field, limit: width).littleEndian(at: 0, width: width)
    }
}
