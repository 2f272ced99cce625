import Model
import Platform

/// What the frames of an ID3v2 tag say.
extension ID3v2 {
    /// What a kind of frame holds.
    private enum Meaning {
        case text(Tag)
        /// A text that counts only without the frame that replaced it, since taggers write both.
        case older(Tag)
        case comment, userText, fileID, picture, year, dayAndMonth, time, volume, compilation, podcast
    }

    /// The size of the language code before the texts of a comment or of lyrics.
    static let languageSize: Int = 3
    private static let usualItemCount: Int = 12
    /// What the file id of a MusicBrainz recording starts with.
    private static let musicBrainzOwner: Bytes = "http://musicbrainz.org\0"

    /// By frame id. The ids of three letters are those of version 2.2.
    private static let meanings: [Bytes: Meaning] = {
        let frames: [(ids: Bytes, meaning: Meaning)] = [
            ("TPE1 TP1", .text(.artist)), ("TPE2 TP2", .text(.albumArtist)), ("TSOP TSP", .text(.artistSort)),
            ("TSOA TSA", .text(.albumSort)), ("TSO2 TS2", .text(.albumArtistSort)), ("TIT2 TT2", .text(.title)),
            ("TALB TAL", .text(.album)), ("TRCK TRK", .text(.track)), ("TDRC", .text(.date)),
            ("TDOR", .text(.originalDate)), ("TCON TCO", .text(.genre)), ("TCOM TCM", .text(.composer)),
            ("TPE3 TP3", .text(.conductor)), ("TPE4 TP4", .text(.performer)), ("TIT1 TT1 GRP1 GP1", .text(.grouping)),
            ("TPOS TPA", .text(.disc)), ("TPUB TPB", .text(.label)), ("TMOO", .text(.mood)),
            ("TSST", .text(.discSubtitle)),
            ("TSOT TST", .text(.titleSort)), ("TSOC TSC", .text(.composerSort)), ("MVNM MVN", .text(.movement)),
            ("MVIN MVI", .text(.movementNumber)), ("COMM COM", .comment), ("TXXX TXX", .userText),
            ("UFID UFI", .fileID), ("APIC PIC", .picture), ("TYER TYE", .year), ("TDAT TDA", .dayAndMonth),
            ("TIME TIM", .time), ("TORY TOR", .older(.originalDate)), ("XSOP", .older(.artistSort)),
            ("XSOA", .older(.albumSort)), ("XSOT", .older(.titleSort)), ("RVA2 XRVA", .volume),
            ("TCMP TCP", .compilation), ("PCST PCS", .podcast),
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
        var items: [(tag: Tag, value: Bytes)] = []
        items.reserveCapacity(Self.usualItemCount)
        var olderItems: [(tag: Tag, value: Bytes)] = []
        var userTags = TagCollector()
        var date = SplitDate()
        try forEachFrame { frame in
            guard items.count < TagLimits.itemsPerTag else { return }
            switch Self.meanings[frame.id] {
            case .text(.genre):
                for genre in try frame.texts().flatMap(ID3Genres.genres) { items.append((.genre, genre)) }
            case .text(let tag):
                for value in try frame.texts() { items.append((tag, value)) }
            case .older(let tag):
                if let value = try frame.texts().first { olderItems.append((tag, value)) }
            case .comment:
                // The first text is a description.
                for value in try frame.texts(skipping: Self.languageSize).dropFirst() {
                    items.append((.comment, value))
                }
            case .userText:
                let texts = try frame.texts()
                if let name = texts.first { userTags.add(named: name) { Array(texts.dropFirst()) } }
            case .fileID:
                let id = try frame.content(limit: TagLimits.keyBytes).removing(prefix: Self.musicBrainzOwner)
                if let id { items.append((.trackID, id.trimmed)) }
            case .year: date.year = try frame.texts().first
            case .dayAndMonth: date.dayAndMonth = try frame.texts().first
            case .time: date.time = try frame.texts().first
            case .compilation: try userTags.add(named: "compilation") { try frame.texts() }
            // Its content means nothing.
            case .podcast: userTags.add(named: "podcast") { ["1"] }
            case .picture, .volume, nil: break
            }
        }
        if let text = date.text { olderItems.append((.date, text)) }
        for item in olderItems where !items.contains(where: { $0.tag == item.tag }) { items.append(item) }
        let ranks = Self.ranks
        items.sort { ranks[Int($0.tag.rawValue)] < ranks[Int($1.tag.rawValue)] }
        var tags = Tags()
        for item in items { tags.add(item.tag, item.value) }
        return Tags(merging: [tags, userTags.tags])
    }

    /// The `TXXX` frames, each of which has a key and then its values.
    func comments() throws -> [Comment] {
        var comments: [Comment] = []
        try forEachFrame { frame in
            guard case .userText = Self.meanings[frame.id], comments.count < TagLimits.itemsPerTag else { return }
            let texts = try frame.texts()
            guard let key = texts.first else { return }
            for value in texts.dropFirst() where !value.isEmpty { comments.append(Comment(key: key, value: value)) }
        }
        return comments
    }

    /// What the `RVA2` frames say. One is named `album`, and any other is about the track.
    func gain() throws -> ReplayGain {
        var gain = ReplayGain()
        try forEachFrame { frame in
            guard case .volume = Self.meanings[frame.id], let (name, decibels, peak) = try frame.masterVolume() else {
                return
            }
            if name.lowercasedASCII == "album" {
                (gain.albumGain, gain.albumPeak) = (decibels, peak)
            } else if gain.trackGain == nil || name.lowercasedASCII == "track" {
                (gain.trackGain, gain.trackPeak) = (decibels, peak)
            }
        }
        return gain
    }

    /// The disc and track frames, unabridged.
    func numbering() throws -> [Comment] {
        var items: [Comment] = []
        try forEachFrame { frame in
            guard case .text(let tag) = Self.meanings[frame.id], tag.isNumber, items.count < TagLimits.itemsPerTag,
                let value = try frame.texts().first
            else { return }
            items.append(Comment(key: tag.protocolName, value: value))
        }
        return items
    }

    func offerPictures(to choice: inout PictureChoice) throws {
        try forEachFrame { frame in
            guard case .picture = Self.meanings[frame.id], frame.range.count <= Picture.sizeLimit else { return }
            try choice.consider(frame.picture)
        }
    }
}

/// A date from before version 2.4, which is spread over three frames: `YYYY`, `DDMM` and `HHMM`.
private struct SplitDate {
    var year: Bytes?
    var dayAndMonth: Bytes?
    var time: Bytes?

    /// As much of the date as is there, in ISO 8601.
    var text: Bytes? {
        guard let year, Self.halves(of: year) != nil, let (day, month) = Self.halves(of: dayAndMonth) else {
            return year
        }
        guard let (hour, minute) = Self.halves(of: time) else { return "\(year)-\(month)-\(day)" }
        return "\(year)-\(month)-\(day)T\(hour):\(minute)"
    }

    /// The two pairs in four digits. Nil for any other text.
    private static func halves(of digits: Bytes?) -> (Bytes, Bytes)? {
        guard let digits, digits.count == 4, digits.allSatisfy(\.isDigit) else { return nil }
        return (digits.first(2), digits.part(from: 2))
    }
}
