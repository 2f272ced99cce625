import Model
import Platform
import Text

/// MP4, whose tags are iTunes's list of items. An item is a box with a `data` box for each of its values.
extension TagLocator {
    /// The types that a `data` box can state.
    private enum DataType: Int {
        case implicit = 0
        case utf8 = 1
        case utf16 = 2
        case signedNumber = 21
        case unsignedNumber = 22
    }

    /// A `data` box has its type and a locale before the value.
    private static let dataValueOffset: Int = 8
    /// The byte that many item names start with.
    private static let copyrightSign: UInt8 = 0xA9

    /// The key of each item, by its name with `@` for the copyright sign.
    private static let keysByItemName: [Bytes: Bytes] = [
        "@nam": "title", "@ART": "artist", "aART": "albumartist", "@alb": "album", "@day": "date", "@gen": "genre",
        "gnre": "genre", "@wrt": "composer", "@cmt": "comment", "@grp": "grouping", "trkn": "tracknumber",
        "disk": "discnumber", "sonm": "titlesort", "soar": "artistsort", "soaa": "albumartistsort",
        "soal": "albumsort", "soco": "composersort", "@wrk": "work", "@mvn": "movementname", "@mvi": "movement",
        "shwm": "showmovement", "@con": "conductor", "@pub": "publisher", "@lyr": "lyrics", "@too": "encoder",
        "cprt": "copyright", "cpil": "compilation", "tmpo": "bpm", "stik": "itunesmediatype", "pcst": "podcast",
    ]

    mutating func readMP4() throws {
        let topLevel = try MP4Box(name: "", source: source, body: content).children()
        audio = topLevel.filter { $0.name == "mdat" }.map(\.body).max { $0.count < $1.count }
        guard let movie = topLevel.first(where: { $0.name == "moov" }) else { return }
        let meta = try movie.descendant("udta/meta") ?? movie.descendant("meta")
        // QuickTime's `meta` box has no version.
        if let list = try meta?.afterVersion.descendant("ilst") ?? meta?.descendant("ilst") {
            for item in try list.children() { try read(item) }
        }
        // The header of a fragmented file does not count the fragments.
        let isFragmented = try movie.descendant("mvex") != nil
        guard !isFragmented else { return }
        let gaplessNote = items.first { $0.key == MP4Duration.gaplessNoteKey }?.value
        exactSeconds = try MP4Duration.seconds(of: movie, gaplessNote: gaplessNote)
    }

    private mutating func read(_ item: MP4Box) throws {
        let parts = try item.children()
        let freeFormKey = try parts.first { $0.name == "name" }?.afterVersion.content(limit: TagLimits.keyBytes)
        let name = Bytes(item.name.map { $0 == Self.copyrightSign ? UInt8(ascii: "@") : $0 })
        let key = freeFormKey ?? Self.keysByItemName[name]
        for part in parts where part.name == "data" && hasRoomForItems {
            let value = part.body.dropFirst(Self.dataValueOffset)
            if name == "covr" {
                pictures.append { [source] in
                    EmbeddedPicture(data: try source.read(value, limit: EmbeddedPicture.readLimit), isFrontCover: true)
                }
            }
            guard let key else { continue }
            let type = DataType(rawValue: try part.content(limit: 4).bigEndian(at: 1, width: 3))
            let data = try source.read(value, limit: TagLimits.textBytes)
            if let text = text(of: data, type: type, inItemNamed: name) {
                items.append(Comment(key: key, value: text))
            }
        }
    }

    private func text(of data: Bytes, type: DataType?, inItemNamed name: Bytes) -> Bytes? {
        let number = data.bigEndian(at: 0, width: min(data.count, 4))
        switch name {
        case "trkn", "disk":
            let position = number.bits(0...15)
            return position > 0 ? "\(position)" : nil
        case "gnre":
            // These are the genres of ID3v1, counted from 1.
            return ID3Genres.name(ofNumber: number - 1)
        default:
            switch type {
            case .signedNumber, .unsignedNumber: return "\(number)"
            case .utf16: return data.fromUTF16(isBigEndian: true)
            case .implicit, .utf8: return source.text.decode(data)
            case nil: return nil
            }
        }
    }
}
