import Model
import Platform
import SQLite
import Text

/// The names of one folder's media files, whether or not they are imported.
public struct FolderNames: Sendable {
    public let path: URI
    let names: [Bytes]
    /// The full-text rows: the folder's own, and then one for each name.
    let rows: [(path: Bytes, name: Bytes)]

    public init(path: URI, names: [Bytes]) {
        func tokens(_ text: Bytes) -> Bytes { SearchText.tokens(of: Word.split(text.replacing("/", with: " "))) }
        self.path = path
        self.names = Array(names.prefix(PathRepository.rowsPerFolder - 1))
        let (above, own) = (tokens(path.parent.bytes), tokens(path.fileName))
        let whole = above + own
        rows = [(above, own)] + self.names.map { (whole, tokens($0.withoutSuffix) + $0.fileSuffix) }
    }

    /// The same in whatever order the names come.
    public static func digest(of names: some Sequence<Bytes>) -> Int {
        names.reduce(0) { $0 &+ StableHash(of: $1).value }
    }
}

/// The index of every source's paths. A full-text rowid is a folder's id, and below it the number of a name.
public struct PathRepository {
    static let rowsPerFolder: Int = 1 << 20

    private let database: Database

    public init(_ database: Database) { self.database = database }

    /// Of the folder and all below it.
    public func digests(below path: URI) throws -> [URI: Int] {
        let bounds = path.descendantBounds
        var digests: [URI: Int] = [:]
        try database.forEachRow(
            "SELECT path, digest FROM source_paths WHERE path = ? OR (path > ? AND path < ?)", path, bounds.lower,
            bounds.upper
        ) { digests[$0.uri(0)] = $0.integer(1) }
        return digests
    }

    public func digest(of path: URI) throws -> Int? {
        try database.integer("SELECT digest FROM source_paths WHERE path = ?", path)
    }

    public func replace(_ folders: [FolderNames], removing removed: [URI]) throws {
        guard !folders.isEmpty || !removed.isEmpty else { return }
        try database.writing {
            let old = try (removed + folders.map(\.path)).compactMap { path in
                try database.firstRow("SELECT id, path, names FROM source_paths WHERE path = ?", path) {
                    Self.folder($0)
                }
            }
            for (id, folder) in old.sorted(by: { $0.id < $1.id }) {
                for (number, row) in folder.rows.enumerated() {
                    try database.run(
                        "INSERT INTO source_paths_fts (source_paths_fts, rowid, path, name) VALUES ('delete', ?, ?, ?)",
                        id * Self.rowsPerFolder + number, SQLText(row.path), SQLText(row.name))
                }
                try database.run("DELETE FROM source_paths WHERE id = ?", id)
            }
            for folder in folders {
                try database.run(
                    "INSERT INTO source_paths (path, digest, names) VALUES (?, ?, ?)", folder.path,
                    FolderNames.digest(of: folder.names), folder.names.joined(by: "/"))
                try addRows(of: folder, id: database.lastInsertedRow)
            }
        }
    }

    /// The paths in which each word starts a word, best first.
    public func search(_ words: [Word]) throws -> [PathMatch] {
        guard !words.isEmpty else { return [] }
        let rowids = try database.rows(
            "SELECT rowid FROM source_paths_fts WHERE source_paths_fts MATCH ? ORDER BY bm25(source_paths_fts, 1, 4), rowid",
            SQLText(words.map { FullText.query(for: $0, asPrefix: true) }.joined(by: " AND "))
        ) { $0.integer(0) }
        var folders: [Int: (path: URI, names: [Bytes])] = [:]
        return try rowids.compactMap { rowid in
            let (id, number) = rowid.quotientAndRemainder(dividingBy: Self.rowsPerFolder)
            if folders[id] == nil {
                folders[id] = try database.firstRow("SELECT path, names FROM source_paths WHERE id = ?", id) {
                    ($0.uri(0), [""] + $0.bytes(1).pieces(between: "/"))
                }
            }
            guard let (path, names) = folders[id], number < names.count else { return nil }
            return PathMatch(uri: path / names[number], isFolder: number == 0)
        }
    }

    func remakeWords() throws {
        try database.run("INSERT INTO source_paths_fts (source_paths_fts) VALUES ('delete-all')")
        try database.forEachRow("SELECT id, path, names FROM source_paths") { row in
            let (id, folder) = Self.folder(row)
            try addRows(of: folder, id: id)
        }
    }

    private func addRows(of folder: FolderNames, id: Int) throws {
        for (number, row) in folder.rows.enumerated() {
            try database.run(
                "INSERT INTO source_paths_fts (rowid, path, name) VALUES (?, ?, ?)", id * Self.rowsPerFolder + number,
                SQLText(row.path), SQLText(row.name))
        }
    }

    private static func folder(_ row: borrowing Row) -> (id: Int, folder: FolderNames) {
        (
            row.integer(0),
            FolderNames(path: row.uri(1), names: row.bytes(2).pieces(between: "/").filter { !$0.isEmpty })
        )
    }
}
