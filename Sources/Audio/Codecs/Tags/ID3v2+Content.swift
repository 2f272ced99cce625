import Model
import Platform
import Text

/// What the frames of an ID3v2 tag say.
extension ID3v2 {
    private enum Meaning {
        case text(Tag)
        /// Counts only without the frame that replaced it, since taggers write both.
        case older(Tag)
        case comment, userText, fileID, picture, year, dayAndMonth, time
    }

    private static let meanings: [Bytes: Meaning] = {
        let frames: [(ids: Bytes, meaning: Meaning)] = [
            ("TPE1 TP1", .text(.artist)), ("TPE2 TP2", .text(.albumArtist)), ("TSOP TSP", .text(.artistSort)),
            ("TSOA TSA", .text(.albumSort)), ("TSO2 TS2", .text(.albumArtistSort)), ("TIT2 TT2", .text(.title)),
            ("TALB TAL", .text(.album)), ("TRCK TRK", .text(.track)), ("TDRC", .text(.date)),
            ("TDOR", .text(.originalDate)), ("TCON TCO", .text(.genre)), ("TCOM TCM", .text(.composer)),
            ("TPE3 TP3", .text(.conductor)), ("TPE4 TP4", .text(.performer)), ("TIT1 TT1 GRP1 GP1", .text(.grouping)),
            ("TPOS TPA", .text(.disc)), ("TPUB TPB", .text(.label)), ("TMOO", .text(.mood)),
            ("TSOT TST", .text(.titleSort)), ("TSOC TSC", .text(.composerSort)), ("MVNM MVN", .text(.movement)),
            ("MVIN MVI", .text(.movementNumber)), ("COMM COM", .comment), ("TXXX TXX", .userText),
            ("UFID UFI", .fileID), ("APIC PIC", .picture), ("TYER TYE", .year), ("TDAT TDA", .dayAndMonth),
            ("TIME TIM", .time), ("TORY TOR", .older(.originalDate)), ("XSOP", .older(.artistSort)),
            ("XSOA", .older(.albumSort)), ("XSOT", .older(.titleSort)),
        ]
        return frames.reduce(into: [:]) { table, frame in
            for id in frame.ids.pieces(between: " ") { table[id] = frame.meaning }
        }
    }()

    /// Each tag's place in the order in which MPD lists the tags of an MP3 file, by raw value.
    private static let ranks: [Int] = {
        let order: [Tag] = [
            .artist, .albumArtist, .artistSort, .albumSort, .albumArtistSort, .title, .album, .track, .date,
            .originalDate, .genre, .composer, .conductor, .performer, .grouping, .comment, .disc, .label, .mood,
            .titleSort,
        ]
        return Tag.allCases.map { order.firstIndex(of: $0) ?? order.count }
    }()

    func tags() throws -> Tags {
        var items: [(Tag, Bytes)] = []
        var olderItems: [(Tag, Bytes)] = []
        var userTags = TagCollector()
        var date = SplitDate()
        try forEachFrame { frame in
            guard items.count < TagLimits.itemsPerTag else { return }
            switch Self.meanings[frame.id] {
            case .text(.genre):
                for genre in try frame.texts().flatMap(ID3Genres.genres) { items.append((.genre, genre)) }
            case .text(let tag): for value in try frame.texts() { items.append((tag, value)) }
            case .older(let tag): if let value = try frame.texts().first { olderItems.append((tag, value)) }
            case .comment: for value in try frame.texts(skipping: 3).dropFirst() { items.append((.comment, value)) }
            case .userText:
                let texts = try frame.texts()
                if let name = texts.first { userTags.add(named: name) { Array(texts.dropFirst()) } }
            case .fileID:
                let id = try frame.content(limit: TagLimits.keyBytes).removing(prefix: "http://musicbrainz.org\0")
                if let id { items.append((.trackID, id.trimmed)) }
            case .year: date.year = try frame.texts().first
            case .dayAndMonth: date.dayAndMonth = try frame.texts().first
            case .time: date.time = try frame.texts().first
            case .picture, nil: break
            }
        }
        if let text = date.text { olderItems.append((.date, text)) }
        for item in olderItems where !items.contains(where: { $0.0 == item.0 }) { items.append(item) }
        let ranks = Self.ranks
        items.sort { ranks[Int($0.0.rawValue)] < ranks[Int($1.0.rawValue)] }
        return Tags(merging: [Tags(items), userTags.tags])
    }

    func comments() throws -> [Comment] {
        var comments: [Comment] = []
        try forEachFrame { frame in
            guard case .userText = Self.meanings[frame.id], comments.count < TagLimits.itemsPerTag else { return }
            let texts = try frame.texts()
            if let key = texts.first { comments += texts.dropFirst().filter { !$0.isEmpty }.map { (key, $0) } }
        }
        return comments
    }

    /// The disc and track frames, unabridged.
    func numbering() throws -> [Comment] {
        var items: [Comment] = []
        try forEachFrame { frame in
            guard case .text(let tag) = Self.meanings[frame.id], tag.isNumber, items.count < TagLimits.itemsPerTag,
                let value = try frame.texts().first
            else { return }
            items.append((tag.protocolName, value))
        }
        return items
    }

    func offerPictures(to choice: inout PictureChoice) throws {
        try forEachFrame { frame in
            guard case .picture = Self.meanings[frame.id], frame.size <= Picture.sizeLimit else { return }
            try choice.consider(frame.picture)
        }
    }
}

/// Before version 2.4, a date is spread over three frames: `YYYY`, `DDMM` and `HHMM`.
private struct SplitDate {
    var year: Bytes?
    var dayAndMonth: Bytes?
    var time: Bytes?

    /// In ISO 8601.
    var text: Bytes? {
        guard let year, Self.halves(of: year) != nil, let (day, month) = Self.halves(of: dayAndMonth) else {
            return year
        }
        guard let (hour, minute) = Self.halves(of: time) else { return "\(year)-\(month)-\(day)" }
        return "\(year)-\(month)-\(day)T\(hour):\(minute)"
    }

    private static func halves(of digits: Bytes?) -> (Bytes, Bytes)? {
        guard let digits, digits.count == 4, digits.allSatisfy(\.isDigit) else { return nil }
        return (digits.first(2), digits.part(from: 2))
    }
}

extension ID3v2.Frame {
    private enum Encoding: UInt8 {
        case latin1, utf16, utf16BigEndian, utf8

        var unitSize: Int { self == .utf16 || self == .utf16BigEndian ? 2 : 1 }
    }

    private static let byteOrderMark: Bytes = "\u{FEFF}"

    /// The zero-separated strings that follow the encoding and `skipped` more bytes, in UTF-8.
    fileprivate func texts(skipping skipped: Int = 0) throws -> [Bytes] {
        let content = try content(limit: TagLimits.textBytes)
        guard let encoding = Encoding(rawValue: content.byte(at: 0)) else { return [] }
        var text = content.part(from: 1 + skipped)
        if encoding.unitSize == 2 { text = text.fromUTF16(isBigEndian: encoding == .utf16BigEndian) }
        return text.pieces(between: "\0").map { piece in
            // Taggers often declare Latin-1 and write UTF-8, which real Latin-1 hardly ever resembles.
            let value = encoding == .latin1 ? piece.fromUnknownEncoding : piece
            return (value.removing(prefix: Self.byteOrderMark) ?? value).trimmed
        }
    }

    /// The fields are the encoding, the image type, the kind of picture, a description and the data.
    fileprivate func picture() throws -> EmbeddedPicture? {
        let content = try content(limit: Picture.sizeLimit)
        let hasShortType = id.count == 3
        guard let unit = Encoding(rawValue: content.byte(at: 0))?.unitSize,
            let typeEnd = hasShortType ? 4 : content.offset(of: "\0", from: 1)
        else { return nil }
        let kind = hasShortType ? typeEnd : typeEnd + 1
        let units = stride(from: kind + 1, to: content.count, by: unit)
        guard let terminator = units.first(where: { content.bigEndian(at: $0, width: unit) == 0 }) else { return nil }
        return EmbeddedPicture(
            data: content.part(from: terminator + unit), declaredType: content.part(from: 1, count: typeEnd - 1),
            isFrontCover: content.byte(at: kind) == EmbeddedPicture.frontCoverKind)
    }
}
