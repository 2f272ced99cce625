import Model
import Platform
import SQLite

/// A number that every song has one of. The raw values are stored, and lie above those of tags.
public enum NumberField: Int, CaseIterable, Sendable {
    case modified = 100
    case added, duration, format
    /// How much text ranked search knows the song by.
    case searchTextLength

    /// Never negative: times are in unsigned seconds, and what is unknown is zero.
    public func value(of song: Song) -> UInt32 {
        let value: Int? =
            switch self {
            case .modified: song.modified
            case .added: song.added
            case .duration: song.duration?.milliseconds
            case .format: song.format?.packed
            case .searchTextLength: song.tags.byteCount(of: SearchText.tagSet)
            }
        return UInt32(clamping: value ?? 0)
    }
}

/// One field of all songs, by song id, in chunks so that a small change rewrites little.
///
/// A tag's chunk holds each song's value numbers in turn: zero for none, and negated where another one follows.
public struct ColumnRepository {
    static let chunkLength: Int = 2000

    private let database: Database

    public init(_ database: Database) { self.database = database }

    public func numbers(_ field: NumberField, count: Int) throws -> [UInt32] {
        try cells(field: field.rawValue, count: count)
    }

    /// The cells of at least `count` songs, in the form of a chunk.
    public func valueNumbers(of tag: Tag, count: Int) throws -> [Int32] {
        try cells(field: Int(tag.rawValue), count: count)
    }

    private func cells<Cell: FixedWidthInteger & BitwiseCopyable>(field: Int, count: Int) throws -> [Cell] {
        var cells: [Cell] = []
        cells.reserveCapacity(count + count / 4 + Self.chunkLength)
        var songsRead = 0
        try database.forEachRow("SELECT chunk, cells FROM columns WHERE field = ? ORDER BY chunk", field) { row in
            let start = row.integer(0) * Self.chunkLength
            guard (songsRead..<count).contains(start) else { return }
            cells += repeatElement(0, count: start - songsRead)
            row.withSpan(1) { cells.append(unpacking: $0) }
            songsRead = start + Self.chunkLength
        }
        cells += repeatElement(0, count: max(0, count - songsRead))
        return cells
    }

    /// `changes` are sorted by song, and a later one for the same song wins.
    func update(_ field: NumberField, _ changes: [(song: SongID, value: UInt32)]) throws {
        try rewrite(field: field.rawValue, songs: changes.map(\.song)) { old, range in
            var cells = old
            for change in changes[range] {
                cells[Int(change.song.number) % Self.chunkLength] = Int32(bitPattern: change.value)
            }
            return cells
        }
    }

    /// `changes` are sorted by song. A song's entries replace all of its values; the number zero alone clears them.
    func update(_ tag: Tag, _ changes: [(song: SongID, number: Int32)]) throws {
        try rewrite(field: Int(tag.rawValue), songs: changes.map(\.song)) { old, range in
            var cells: [Int32] = []
            var (remaining, pending) = (old[...], changes[range])
            for slot in 0..<Self.chunkLength {
                let kept = remaining.prefix(remaining.prefix { $0 < 0 }.count + 1)
                remaining = remaining.dropFirst(kept.count)
                let replacement = pending.prefix { Int($0.song.number) % Self.chunkLength == slot }
                pending = pending.dropFirst(replacement.count)
                guard let last = replacement.last else {
                    cells += kept.isEmpty ? [0] : kept
                    continue
                }
                for change in replacement.dropLast() { cells.append(-change.number) }
                cells.append(last.number)
            }
            return cells
        }
    }

    private func rewrite(field: Int, songs: [SongID], _ edit: ([Int32], Range<Int>) -> [Int32]) throws {
        var start = 0
        while start < songs.count {
            let chunk = Int(songs[start].number) / Self.chunkLength
            let end = songs[start...].firstIndex { Int($0.number) / Self.chunkLength != chunk } ?? songs.count
            var old: [Int32] =
                try database.firstRow("SELECT cells FROM columns WHERE field = ? AND chunk = ?", field, chunk) {
                    $0.unpacked(0)
                } ?? []
            old += repeatElement(0, count: max(0, Self.chunkLength - old.count))
            try database.run(
                "REPLACE INTO columns (field, chunk, cells) VALUES (?, ?, ?)", field, chunk,
                Bytes(packing: edit(old, start..<end)))
            start = end
        }
    }
}
