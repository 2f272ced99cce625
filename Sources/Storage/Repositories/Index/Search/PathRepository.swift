import Model
import Platform
import SQLite
import Text

/// The tables `source_paths` and `source_paths_fts`: the folders and media files of every source, and their words.
public struct PathRepository {
    /// A row of `source_paths`.
    private struct StoredFolder {
        let id: Int
        let content: FolderNames

        /// Reads the columns `id, path, names`.
        init(_ row: borrowing Row) {
            id = row.integer(0)
            content = FolderNames(uri: row.uri(1), names: row.bytes(2).pieces(between: "/").filter { !$0.isEmpty })
        }
    }

    /// A full-text rowid is the folder's id times this, plus the row's place in `FolderNames.searchRows`.
    static let rowsPerFolder: Int = 1 << 20

    private let database: Database

    public init(_ database: Database) { self.database = database }

    /// The `FolderNames.digest` of the folder and of all below it.
    public func digests(below uri: URI) throws -> [URI: Int] {
        let bounds = ByteRange(urisBelow: uri)
        var digests: [URI: Int] = [:]
        try database.forEachRow(
            "SELECT path, digest FROM source_paths WHERE path = ? OR (path > ? AND path < ?)",
            uri, bounds.lower, bounds.upper
        ) { digests[$0.uri(0)] = $0.integer(1) }
        return digests
    }

    public func digest(of uri: URI) throws -> Int? {
        try database.integer("SELECT digest FROM source_paths WHERE path = ?", uri)
    }

    /// The files and folders in whose paths each word starts a word, best first.
    public func search(_ words: [Word]) throws -> [PathMatch] {
        guard !words.isEmpty else { return [] }
        let query = words.map { FullText.query(for: $0, asPrefix: true) }.joined(by: " AND ")
        // A word of the name counts four times as much as one of the folders above.
        let rowids = try database.rows(
            "SELECT rowid FROM source_paths_fts WHERE source_paths_fts MATCH ? ORDER BY bm25(source_paths_fts, 1, 4), rowid",
            SQLText(query)
        ) { $0.integer(0) }
        var folders: [Int: (uri: URI, namesByPlace: [Bytes])] = [:]
        return try rowids.compactMap { rowid in
            let (id, place) = rowid.quotientAndRemainder(dividingBy: Self.rowsPerFolder)
            if folders[id] == nil {
                folders[id] = try database.firstRow("SELECT path, names FROM source_paths WHERE id = ?", id) { row in
                    // The empty name stands for the folder itself.
                    (row.uri(0), [""] + row.bytes(1).pieces(between: "/"))
                }
            }
            guard let folder = folders[id], place < folder.namesByPlace.count else { return nil }
            return PathMatch(uri: folder.uri / folder.namesByPlace[place], isFolder: place == 0)
        }
    }

    /// Adds or replaces folders, in a transaction of its own.
    public func save(_ folders: [FolderNames]) throws {
        guard !folders.isEmpty else { return }
        try database.writing {
            try deleteFolders(at: folders.map(\.uri))
            for folder in folders {
                try database.run(
                    "INSERT INTO source_paths (path, digest, names) VALUES (?, ?, ?)",
                    folder.uri, FolderNames.digest(of: folder.names), folder.names.joined(by: "/"))
                try insertWords(of: folder, id: database.lastInsertedRow)
            }
        }
    }

    /// Removes folders, in a transaction of its own.
    public func remove(_ uris: [URI]) throws {
        guard !uris.isEmpty else { return }
        try database.writing { try deleteFolders(at: uris) }
    }

    func remakeWords() throws {
        try database.run("INSERT INTO source_paths_fts (source_paths_fts) VALUES ('delete-all')")
        try database.forEachRow("SELECT id, path, names FROM source_paths") { row in
            let folder = StoredFolder(row)
            try insertWords(of: folder.content, id: folder.id)
        }
    }

    private func deleteFolders(at uris: [URI]) throws {
        let folders = try uris.compactMap { uri in
            try database.firstRow("SELECT id, path, names FROM source_paths WHERE path = ?", uri) { StoredFolder($0) }
        }
        for folder in folders.sorted(by: { $0.id < $1.id }) {
            // The full-text table keeps no text, so it must be told exactly what was inserted.
            for (place, row) in folder.content.searchRows.enumerated() {
                try database.run(
                    "INSERT INTO source_paths_fts (source_paths_fts, rowid, path, name) VALUES ('delete', ?, ?, ?)",
                    folder.id * Self.rowsPerFolder + place, SQLText(row.path), SQLText(row.name))
            }
            try database.run("DELETE FROM source_paths WHERE id = ?", folder.id)
        }
    }

    private func insertWords(of folder: FolderNames, id: Int) throws {
        for (place, row) in folder.searchRows.enumerated() {
            try database.run(
                "INSERT INTO source_paths_fts (rowid, path, name) VALUES (?, ?, ?)",
                id * Self.rowsPerFolder + place, SQLText(row.path), SQLText(row.name))
        }
    }
}
