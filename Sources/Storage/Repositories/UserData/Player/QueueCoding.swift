import Model
import Platform

/// The stored form of queue entries.
///
/// A plain library song is its id in four bytes. Any other entry is four zero bytes, a count of fields in one byte,
/// and each field as its length in three bytes and its content. All of those numbers are little-endian.
/// A number within a field is decimal text, and is empty if unknown. Later versions may add fields at the end.
enum QueueCoding {
    /// An entry's fields, in their stored order. Ranges are in microseconds, and the duration is in milliseconds.
    private enum Field: Int {
        case songID, priority, rangeStart, rangeEnd
        // Only a song that the library does not hold has the others.
        case uri, tags, container, duration, format, modified, songRangeStart, songRangeEnd, gain
    }

    /// The fields of one entry as they were read. Those that it lacks are empty.
    private struct Fields {
        /// Keeps the numbers of a damaged entry from overflowing when they are added.
        private static let largestNumber: Int = 1 << 52

        let contents: [Bytes]

        subscript(field: Field) -> Bytes { field.rawValue < contents.count ? contents[field.rawValue] : "" }

        func number(_ field: Field) -> Int? { self[field].integer?.clamped(to: 0...Self.largestNumber) }

        func range(from start: Field, to end: Field) -> TimeRange {
            TimeRange(start: .microseconds(number(start) ?? 0), end: number(end).map(TimeSpan.microseconds))
        }
    }

    private static let idWidth: Int = 4
    private static let fieldCountWidth: Int = 1
    private static let fieldLengthWidth: Int = 3

    // MARK: Encoding

    static func encode(_ entries: some Sequence<QueueEntry>) -> Bytes {
        var packed = Bytes()
        // A run of plain songs is packed in one copy.
        var plainRun: [SongID] = []
        for entry in entries {
            let isPlain = entry.priority == 0 && entry.details == nil
            if isPlain {
                plainRun.append(entry.songID)
                continue
            }
            packed += Bytes(packing: plainRun + [.unknown])
            plainRun = []
            let fields = fields(of: entry)
            packed.append(littleEndian: fields.count, width: fieldCountWidth)
            for field in fields {
                packed.append(littleEndian: field.count, width: fieldLengthWidth)
                packed += field
            }
        }
        return packed + Bytes(packing: plainRun)
    }

    /// The entry's fields, in the order of `Field`.
    private static func fields(of entry: QueueEntry) -> [Bytes] {
        let entryFields = [
            decimal(Int(entry.songID.number)),
            decimal(Int(entry.priority)),
            decimal(entry.range.start.microseconds),
            decimal(entry.range.end?.microseconds),
        ]
        guard let song = entry.details?.song else { return entryFields }
        let songFields = [
            song.uri.bytes,
            song.tags.packed,
            song.container?.bytes ?? "",
            decimal(song.duration?.milliseconds),
            decimal(song.format?.packed),
            decimal(song.modified),
            decimal(song.range.start.microseconds),
            decimal(song.range.end?.microseconds),
        ]
        return entryFields + songFields + (song.gain.hasGain ? [song.gain.packed] : [])
    }

    private static func decimal(_ number: Int?) -> Bytes { number.map { "\($0)" } ?? "" }

    // MARK: Decoding

    static func decode(_ packed: Bytes) -> [QueueEntry] {
        var offset = 0
        func takeNumber(width: Int) -> Int {
            defer { offset += width }
            return packed.littleEndian(at: offset, width: width)
        }
        func takeField() -> Bytes {
            let length = takeNumber(width: fieldLengthWidth)
            defer { offset += length }
            return packed.part(from: offset, count: length)
        }

        var entries: [QueueEntry] = []
        while offset + idWidth <= packed.count {
            let id = SongID(Int32(clamping: takeNumber(width: idWidth)))
            if id != .unknown {
                entries.append(QueueEntry(.library(id)))
                continue
            }
            let fieldCount = takeNumber(width: fieldCountWidth)
            let contents = (0..<fieldCount).map { _ in takeField() }
            entries.append(entry(from: Fields(contents: contents)))
        }
        return entries
    }

    private static func entry(from fields: Fields) -> QueueEntry {
        let id = SongID(Int32(clamping: fields.number(.songID) ?? 0))
        var entry = QueueEntry(.library(id))
        entry.priority = UInt8(clamping: fields.number(.priority) ?? 0)
        let song = song(from: fields)
        let range = fields.range(from: .rangeStart, to: .rangeEnd)
        let hasDetails = song != nil || range != .whole
        if hasDetails { entry.details = QueueEntry.Details(song: song, range: range) }
        return entry
    }

    /// Nil for a song of the library.
    private static func song(from fields: Fields) -> Song? {
        guard !fields[.uri].isEmpty else { return nil }
        var song = Song(uri: URI(fields[.uri]), tags: Tags(packed: fields[.tags]))
        song.container = fields[.container].isEmpty ? nil : URI(fields[.container])
        song.duration = fields.number(.duration).map(TimeSpan.milliseconds)
        song.format = fields.number(.format).flatMap(AudioFormat.init)
        song.modified = fields.number(.modified)
        song.added = song.modified
        song.range = fields.range(from: .songRangeStart, to: .songRangeEnd)
        song.gain = ReplayGain(packed: fields[.gain])
        return song
    }
}
