import Model
import Platform
import Text

extension Container {
    private typealias Box = (name: Bytes, body: Range<Int>)

    /// `@` stands for the byte of the copyright sign.
    private static let itemNames: [Bytes: Bytes] = [
        "@nam": "title", "@ART": "artist", "aART": "albumartist", "@alb": "album", "@day": "date", "@gen": "genre",
        "gnre": "genre", "@wrt": "composer", "@cmt": "comment", "@grp": "grouping", "trkn": "tracknumber",
        "disk": "discnumber", "sonm": "titlesort", "soar": "artistsort", "soaa": "albumartistsort",
        "soal": "albumsort", "soco": "composersort", "@wrk": "work", "@mvn": "movementname", "@mvi": "movement",
        "shwm": "showmovement", "@con": "conductor", "@pub": "publisher", "@lyr": "lyrics", "@too": "encoder",
        "cprt": "copyright", "cpil": "compilation", "tmpo": "bpm",
    ]

    mutating func readMP4() throws {
        let top = try boxes(in: content)
        audio = top.filter { $0.name == "mdat" }.map(\.body).max { $0.count < $1.count }
        guard let movie = top.first(where: { $0.name == "moov" })?.body else { return }
        if let meta = try box("udta/meta", in: movie) ?? box("meta", in: movie),
            let list = try box("ilst", in: meta.dropFirst(4)) ?? box("ilst", in: meta)
        {
            for item in try boxes(in: list) { try read(item) }
        }
        // The header of a fragmented file does not count the fragments.
        if try box("mvex", in: movie) == nil { exactDuration = try duration(of: movie) }
    }

    private mutating func read(_ item: Box) throws {
        let (parts, source) = (try boxes(in: item.body), source)
        let freeName = try parts.first { $0.name == "name" }.map {
            try source.read($0.body.dropFirst(4), limit: TagLimits.keyBytes)
        }
        let key = freeName ?? Self.itemNames[Bytes(item.name.map { $0 == 0xA9 ? UInt8(ascii: "@") : $0 })]
        for part in parts where part.name == "data" && items.count + pictures.count < TagLimits.itemsPerTag {
            let payload = part.body.dropFirst(8)
            if item.name == "covr" {
                pictures.append {
                    EmbeddedPicture(
                        data: try source.read(payload, limit: Picture.sizeLimit + 1), declaredType: Bytes(),
                        isFrontCover: true)
                }
            }
            guard let key else { continue }
            let type = try source.read(part.body, limit: 4).bigEndian(at: 1, width: 3)
            let data = try source.read(payload, limit: TagLimits.textBytes)
            let number = data.bigEndian(at: 0, width: min(data.count, 4))
            switch (item.name, type) {
            case ("trkn", _), ("disk", _): if number & 0xFFFF > 0 { items.append((key, "\(number & 0xFFFF)")) }
            case ("gnre", _): if let genre = ID3Genres.name(ofNumber: number - 1) { items.append((key, genre)) }
            case (_, 21), (_, 22): items.append((key, "\(number)"))
            case (_, 2): items.append((key, data.fromUTF16(isBigEndian: true)))
            case (_, 0), (_, 1): items.append((key, data.fromUnknownEncoding))
            default: break
            }
        }
    }

    /// From iTunes's note of the true length, or else from the edit list.
    private func duration(of movie: Range<Int>) throws -> Double? {
        let track = try boxes(in: movie).first {
            try $0.name == "trak" && fields("mdia/hdlr", in: $0.body).matches("soun", at: 8)
        }
        guard let track = track?.body, let media = Self.clock(try fields("mdia/mdhd", in: track)), media.length > 0
        else { return nil }
        let note = items.first { $0.key == "iTunSMPB" }?.value.trimmed.pieces(between: " ").dropFirst(3).first
        if let frames = note.flatMap({ Int($0.text, radix: 16) }), (1...media.length).contains(frames),
            media.length - frames < media.rate
        {
            return Double(frames) / Double(media.rate)
        }
        let edits = try fields("edts/elst", in: track)
        guard !edits.isEmpty else { return Double(media.length) / Double(media.rate) }
        guard edits.bigEndian(at: 4, width: 4) == 1, let whole = Self.clock(try fields("mvhd", in: movie)) else {
            return nil
        }
        let isWide = edits.byte(at: 0) == 1
        let length = isWide ? edits.bigEndian(at: 10, width: 6) : edits.bigEndian(at: 8, width: 4)
        let start = isWide ? edits.bigEndian(at: 18, width: 6) : edits.bigEndian(at: 12, width: 4)
        guard start < media.length else { return nil }
        let (rest, edited) = (Double(media.length - start) / Double(media.rate), Double(length) / Double(whole.rate))
        // The movie's clock is often too coarse for samples, so the edit counts only if it cuts more than a tick.
        return length > 0 && edited < rest - 1 / Double(whole.rate) ? edited : rest
    }

    private static func clock(_ header: Bytes) -> (rate: Int, length: Int)? {
        let isWide = header.byte(at: 0) == 1
        let rate = header.bigEndian(at: isWide ? 20 : 12, width: 4)
        let length = isWide ? header.bigEndian(at: 27, width: 5) : header.bigEndian(at: 16, width: 4)
        return rate > 0 ? (rate, length) : nil
    }

    private func fields(_ path: Bytes, in range: Range<Int>) throws -> Bytes {
        try box(path, in: range).map { try source.read($0, limit: 32) } ?? Bytes()
    }

    private func box(_ path: Bytes, in range: Range<Int>) throws -> Range<Int>? {
        try path.pieces(between: "/").reduce(range) { parent, name in
            try parent.flatMap { try boxes(in: $0).first { $0.name == name }?.body }
        }
    }

    private func boxes(in range: Range<Int>) throws -> [Box] {
        var (rest, boxes) = (range, [Box]())
        // What follows the first fragment is more of the same, and each look costs a remote file a request.
        while rest.count >= 8, boxes.count < TagLimits.itemsPerTag, boxes.last?.name != "moof" {
            let header = try source.read(rest, limit: 16)
            let stated = header.bigEndian(at: 0, width: 4)
            let size = stated == 0 ? rest.count : stated == 1 ? header.bigEndian(at: 10, width: 6) : stated
            guard size >= 8 else { break }
            boxes.append((header.part(from: 4, count: 4), rest.prefix(size).dropFirst(stated == 1 ? 16 : 8)))
            rest = rest.dropFirst(size)
        }
        return boxes
    }
}
