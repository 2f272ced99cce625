import Model
import Platform
import SQLite

/// The index `tag_values_by_value` and the table `tag_songs`, which lead from a value to its songs.
///
/// They only make selective queries quick: the columns have the same facts. Each commit rewrites pages all over them,
/// so a large scan drops them, and they are built in one pass at its end.
public struct TagLookups {
    /// The most songs of one value that are listed. Those of a commoner value are only counted.
    public static let listLimit: Int = 400

    private let database: Database

    public init(_ database: Database) { self.database = database }

    /// Nothing else here may be read unless they are.
    public func areComplete() throws -> Bool { try MetadataTable(database).value(.lacksLookups) == nil }

    /// The songs that have the value. Nil if they are not listed.
    public func songs(with key: TagValueKey) throws -> [SongID]? { try entry(of: key).songs }

    // MARK: Dropping and building

    func drop() throws {
        try database.execute(script: "DROP INDEX IF EXISTS tag_values_by_value; DELETE FROM tag_songs")
        try MetadataTable(database).set(.lacksLookups, to: 1)
    }

    /// Does nothing if they are complete.
    func build() throws {
        guard try !areComplete() else { return }
        let songCount = Int(try SongRepository(database).highestID().number) + 1
        for tag in Tag.allCases {
            let highestNumber = Int(try TagRepository(database).highestNumber(of: tag))
            guard highestNumber > 0 else { continue }
            let cells = try ColumnRepository(database).valueNumbers(of: tag, count: songCount)
            let lists = SongsByValue(cells: cells, highestNumber: highestNumber)
            for number in 1...highestNumber where !lists[number].isEmpty {
                try save(
                    count: lists[number].count, songs: lists[number], of: TagValueKey(tag: tag, number: Int32(number)))
            }
        }
        try database.execute(script: "CREATE INDEX tag_values_by_value ON tag_values (tag, value)")
        try MetadataTable(database).set(.lacksLookups, to: nil)
    }

    // MARK: Keeping them up to date

    /// Takes the value from some songs and gives it to others. Returns whether any song still has it.
    func change(_ key: TagValueKey, removing: Set<SongID>, adding: Set<SongID>) throws -> Bool {
        let old = try entry(of: key)
        let count = old.count - removing.count + adding.count
        guard count > 0 else {
            try database.run("DELETE FROM tag_songs WHERE key = ?", key.rawValue)
            return false
        }
        try save(
            count: count, songs: old.songs.map { Set($0).subtracting(removing).union(adding).sorted()[...] }, of: key)
        return true
    }

    private func entry(of key: TagValueKey) throws -> (count: Int, songs: [SongID]?) {
        try database.firstRow("SELECT count, songs FROM tag_songs WHERE key = ?", key.rawValue) { row in
            (row.integer(0), row.isNull(1) ? nil : row.unpacked(1))
        } ?? (0, [])
    }

    private func save(count: Int, songs: ArraySlice<SongID>?, of key: TagValueKey) throws {
        let packed = count <= Self.listLimit ? songs.map { Bytes(packing: Array($0)) } : nil
        try database.run("REPLACE INTO tag_songs VALUES (?, ?, ?)", key.rawValue, count, packed)
    }
}

/// A tag's column turned round by a counting sort: for each value's number, its songs in the order of their ids.
private struct SongsByValue {
    private var songs: [SongID]
    private var starts: [Int]
    private var ends: [Int]

    /// The cells are in the form that `ColumnRepository` describes.
    init(cells: [Int32], highestNumber: Int) {
        starts = [Int](repeating: 0, count: highestNumber + 2)
        for cell in cells where cell.magnitude <= highestNumber { starts[Int(cell.magnitude) + 1] += 1 }
        for number in 1..<starts.count { starts[number] += starts[number - 1] }
        ends = starts
        songs = [SongID](repeating: .unknown, count: cells.count)
        var song: Int32 = 0
        for cell in cells {
            if cell.magnitude <= highestNumber { add(SongID(song), to: Int(cell.magnitude)) }
            let isLastOfSong = cell >= 0
            if isLastOfSong { song += 1 }
        }
    }

    subscript(number: Int) -> ArraySlice<SongID> { songs[starts[number]..<ends[number]] }

    /// A song that has a value twice is listed once.
    private mutating func add(_ song: SongID, to number: Int) {
        guard ends[number] == starts[number] || songs[ends[number] - 1] != song else { return }
        songs[ends[number]] = song
        ends[number] += 1
    }
}
