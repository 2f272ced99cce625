import Model
import Platform
import SQLite

/// The table `columns`: one field of all songs, by song id, in chunks so that a small change rewrites little.
///
/// A chunk of a `NumberField` has one cell for each song.
/// A tag's chunk holds each song's value numbers in turn: zero for none, and negated where another one follows.
public struct ColumnRepository {
    /// One value of a tag in one song.
    struct TagCell {
        let song: SongID
        /// The value's `TagValueKey.number`, or zero if the song has no value.
        let valueNumber: Int32
    }

    private static let songsPerChunk: Int = 2000

    private let database: Database

    public init(_ database: Database) { self.database = database }

    // MARK: Reading

    /// The field of at least `count` songs, by id.
    public func numbers(_ field: NumberField, count: Int) throws -> [UInt32] {
        try cells(field: field.rawValue, count: count)
    }

    /// The cells of at least `count` songs, in the form of one long chunk.
    public func valueNumbers(of tag: Tag, count: Int) throws -> [Int32] {
        try cells(field: Int(tag.rawValue), count: count)
    }

    /// Joins a field's chunks. The songs of a chunk that does not exist get zeros.
    private func cells<Cell: FixedWidthInteger & Packable>(field: Int, count: Int) throws -> [Cell] {
        var cells: [Cell] = []
        let roomForSecondValues = count / 4
        cells.reserveCapacity(count + roomForSecondValues + Self.songsPerChunk)
        var songsRead = 0
        try database.forEachRow("SELECT chunk, cells FROM columns WHERE field = ? ORDER BY chunk", field) { row in
            let firstSong = row.integer(0) * Self.songsPerChunk
            guard (songsRead..<count).contains(firstSong) else { return }
            cells += repeatElement(0, count: firstSong - songsRead)
            row.withSpan(1) { cells.append(unpacking: $0) }
            songsRead = firstSong + Self.songsPerChunk
        }
        cells += repeatElement(0, count: max(0, count - songsRead))
        return cells
    }

    // MARK: Writing

    /// Stores the field of these songs, which are in the order of their ids. Of two with one id, the later wins.
    func update(_ field: NumberField, of songs: [IndexedSong]) throws {
        try rewriteChunks(of: field.rawValue, holding: songs.map(\.id)) { oldCells, indices in
            var cells = oldCells
            for indexed in songs[indices] {
                cells[Self.slot(of: indexed.id)] = Int32(bitPattern: field.value(of: indexed.song))
            }
            return cells
        }
    }

    /// `changes` are in the order of their songs' ids. Those of a song replace all of its values.
    func update(_ tag: Tag, with changes: [TagCell]) throws {
        try rewriteChunks(of: Int(tag.rawValue), holding: changes.map(\.song)) { oldCells, indices in
            Self.applying(changes[indices], toChunk: oldCells)
        }
    }

    private static func applying(_ changes: ArraySlice<TagCell>, toChunk chunk: [Int32]) -> [Int32] {
        var cells: [Int32] = []
        var oldCells = chunk.makeIterator()
        var next = changes.startIndex
        for slot in 0..<songsPerChunk {
            var isReplaced = false
            while next < changes.endIndex, Self.slot(of: changes[next].song) == slot {
                if isReplaced { cells[cells.count - 1].negate() }
                cells.append(changes[next].valueNumber)
                isReplaced = true
                next += 1
            }
            // A song's cells end with the first one that is not negated.
            var old: Int32
            repeat {
                old = oldCells.next() ?? 0
                if !isReplaced { cells.append(old) }
            } while old < 0
        }
        return cells
    }

    /// Replaces each chunk that holds one of the sorted `songs` with what `edit` makes of it.
    /// `edit` also gets the indices of those songs that lie in the chunk.
    private func rewriteChunks(
        of field: Int, holding songs: [SongID], edit: (_ cells: [Int32], _ indices: Range<Int>) -> [Int32]
    ) throws {
        var start = 0
        while start < songs.count {
            let chunk = Self.chunk(of: songs[start])
            let end = songs[start...].firstIndex { Self.chunk(of: $0) != chunk } ?? songs.count
            let cells = edit(try storedCells(ofChunk: chunk, field: field), start..<end)
            try database.run(
                "REPLACE INTO columns (field, chunk, cells) VALUES (?, ?, ?)", field, chunk, Bytes(packing: cells))
            start = end
        }
    }

    /// A chunk's cells, filled up with zeros to one for each song.
    private func storedCells(ofChunk chunk: Int, field: Int) throws -> [Int32] {
        let stored: [Int32]? = try database.firstRow(
            "SELECT cells FROM columns WHERE field = ? AND chunk = ?", field, chunk
        ) { $0.unpacked(0) }
        let cells = stored ?? []
        return cells + repeatElement(0, count: max(0, Self.songsPerChunk - cells.count))
    }

    private static func chunk(of song: SongID) -> Int { Int(song.number) / songsPerChunk }

    /// The song's place among those of its chunk.
    private static func slot(of song: SongID) -> Int { Int(song.number) % songsPerChunk }
}
