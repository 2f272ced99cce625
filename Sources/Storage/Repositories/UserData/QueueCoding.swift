import Model
import Platform

/// The stored form of queue entries. A plain library song is its id in four bytes. Any other entry is four zero bytes,
/// a count of fields, and each field as its length and bytes; numbers are decimal, and later versions may add fields.
enum QueueCoding {
    static func encode(_ entries: ArraySlice<QueueEntry>) -> Bytes {
        var packed = Bytes()
        var plain: [SongID] = []
        for entry in entries {
            if entry.priority == 0 && entry.details == nil {
                plain.append(entry.songID)
                continue
            }
            packed += Bytes(packing: plain + [.unknown])
            plain = []
            let fields = fields(of: entry)
            packed.append(littleEndian: fields.count, width: 1)
            for field in fields {
                packed.append(littleEndian: field.count, width: 3)
                packed += field
            }
        }
        return packed + Bytes(packing: plain)
    }

    static func decode(_ packed: Bytes) -> [QueueEntry] {
        var entries: [QueueEntry] = []
        var offset = 0
        func take(_ width: Int) -> Int {
            defer { offset += width }
            return packed.littleEndian(at: offset, width: width)
        }
        while offset + 4 <= packed.count {
            let id = SongID(Int32(clamping: take(4)))
            if id != .unknown {
                entries.append(QueueEntry(.library(id)))
                continue
            }
            let fields = (0..<take(1)).map { _ in
                let length = take(3)
                defer { offset += length }
                return packed.part(from: offset, count: length)
            }
            entries.append(entry(from: fields))
        }
        return entries
    }

    private static func fields(of entry: QueueEntry) -> [Bytes] {
        func text(_ numbers: Int?...) -> [Bytes] { numbers.map { $0.map { "\($0)" } ?? "" } }
        let common = text(
            Int(entry.songID.number), Int(entry.priority), entry.range.start.microseconds, entry.range.end?.microseconds
        )
        guard let song = entry.details?.song else { return common }
        return common + [song.uri.bytes, song.tags.packed, song.container?.bytes ?? ""]
            + text(
                song.duration?.milliseconds, song.format?.packed, song.modified, song.range.start.microseconds,
                song.range.end?.microseconds)
    }

    private static func entry(from fields: [Bytes]) -> QueueEntry {
        func field(_ index: Int) -> Bytes { index < fields.count ? fields[index] : "" }
        func number(_ index: Int) -> Int? { field(index).integer?.clamped(to: 0...1 << 52) }
        func timeRange(at index: Int) -> TimeRange {
            TimeRange(start: .microseconds(number(index) ?? 0), end: number(index + 1).map(TimeSpan.microseconds))
        }
        var song: Song?
        if !field(4).isEmpty {
            song = Song(uri: URI(field(4)), tags: Tags(packed: field(5)))
            song?.container = field(6).isEmpty ? nil : URI(field(6))
            song?.attributes = SongAttributes(
                modified: number(9), added: number(9), duration: number(7).map(TimeSpan.milliseconds),
                format: number(8).flatMap(AudioFormat.init),
                range: timeRange(at: 10))
        }
        var entry = QueueEntry(.library(SongID(Int32(clamping: number(0) ?? 0))))
        entry.priority = UInt8(clamping: number(1) ?? 0)
        let range = timeRange(at: 2)
        if song != nil || range != .whole { entry.details = QueueEntry.Details(song: song, range: range) }
        return entry
    }
}
