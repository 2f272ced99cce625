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
            content = FolderNames(uri: row.uri(1), names: row.names(2))
        }
    }

    private let database: Database

    public init(_ database: Database) { self.database = database }

    /// The `FolderNames.digest` of the folder and of all below it.
    public func digests(below uri: URI) throws -> [URI: Int] {
        var digests: [URI: Int] = [:]
        let bounds = ByteRange(urisBelow: uri)
        if let own = try digest(of: uri) { digests[uri] = own }
        try database.forEachRow(
            "SELECT path, digest FROM source_paths WHERE path > ? AND path < ?", bounds.lower, bounds.upper
        ) { digests[$0.uri(0)] = $0.integer(1) }
        return digests
    }

    public func digest(of uri: URI) throws -> Int? {
        try database.integer("SELECT digest FROM source_paths WHERE path = ?", uri)
    }

    /// Visits the folders that have each word somewhere in their path or among their names, and some others.
    public func forEachFolder(perhapsWith words: [Word], _ visit: (URI, _ names: [Bytes]) throws -> Void) throws {
        guard !words.isEmpty else { return }
        try database.forEachRow(
            """
            SELECT path, names FROM source_paths_fts CROSS JOIN source_paths ON id = source_paths_fts.rowid
            WHERE source_paths_fts MATCH ?
            """, SQLText(words.map(FullText.queryWithoutOrder).joined(by: " AND "))
        ) { try visit($0.uri(0), $0.names(1)) }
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
            try database.run(
                "INSERT INTO source_paths_fts (source_paths_fts, rowid, words) VALUES ('delete', ?, ?)", folder.id,
                folder.content.words)
            try database.run("DELETE FROM source_paths WHERE id = ?", folder.id)
        }
    }

    private func insertWords(of folder: FolderNames, id: Int) throws {
        try database.run("INSERT INTO source_paths_fts (rowid, words) VALUES (?, ?)", id, folder.words)
    }
}

extension Row {
    fileprivate func names(_ column: Int32) -> [Bytes] { bytes(column).pieces(between: "/").filter { !$0.isEmpty } }
}
