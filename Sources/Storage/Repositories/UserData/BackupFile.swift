import Model
import Platform
import SQLite

/// A backup is the user data under an application id of its own, with one more table for the stored playlists.
public struct BackupFile {
    /// The file of a stored playlist.
    public struct Playlist: Sendable {
        public let fileName: Bytes
        public let content: Bytes

        public init(fileName: Bytes, content: Bytes) {
            self.fileName = fileName
            self.content = content
        }
    }

    private static let applicationID: Int = 0x4E4A_424B
    /// Where SQLite's file header has the application id.
    private static let applicationIDBytes: Range<Int> = 68..<72

    public let playlists: [Playlist]
    /// The whole file.
    private let image: Bytes

    /// Refuses all but a sound backup of a format that this version knows.
    public init(reading path: FilePath) throws {
        guard try Self.isBackup(path) else { throw Failure(.argument, "\(path) is not a backup of Nightjar's") }
        image = try Files.read(path, limit: Database.sizeLimit)
        do {
            let database = try Database(image: image)
            try UserDataSchema.schema.checkVersion(of: database, at: path)
            try database.checkIntegrity()
            playlists = try database.rows("SELECT file_name, content FROM playlist_files") { row in
                Playlist(fileName: row.bytes(0), content: row.bytes(1))
            }
        } catch let error as DatabaseError {
            throw Failure(.argument, "the backup \(path) is damaged (\(error))")
        }
    }

    /// Whether the file's header is that of a backup.
    public static func isBackup(_ path: FilePath) throws -> Bool {
        let header = try Files.openRegular(path).file.read(at: 0, count: applicationIDBytes.upperBound)
        return header.bigEndian(at: applicationIDBytes.lowerBound, width: applicationIDBytes.count) == applicationID
    }

    /// Copies one moment of the user data into an empty file, without making a running server wait.
    public static func write(userData path: FilePath, playlists: [Playlist], to target: FilePath) throws {
        let original = try Database(path: path, isReadOnly: true)
        guard try UserDataSchema.schema.version(of: original) > 0 else { throw SchemaError.foreign(path) }
        try original.reading { try original.checkIntegrity() }
        try original.run("VACUUM INTO ?", SQLText(target.bytes))
        let copy = try Database(path: target)
        try copy.execute(script: "PRAGMA journal_mode = MEMORY")
        try copy.writing {
            try copy.execute(
                script: """
                    CREATE TABLE playlist_files (file_name BLOB PRIMARY KEY, content BLOB NOT NULL);
                    PRAGMA application_id = \(applicationID)
                    """)
            for playlist in playlists {
                try copy.run("INSERT INTO playlist_files VALUES (?, ?)", playlist.fileName, playlist.content)
            }
        }
    }

    /// Turns the backup into a file of user data.
    /// It gets a new `owner`, so that no index is used with it: one may hold identities that the backup lacks.
    public func writeUserData(to path: FilePath) throws {
        try Files.replacePrivately(path) { file, _ in try file.writeAll(image) }
        try Database(path: path).execute(
            script: """
                PRAGMA journal_mode = MEMORY; BEGIN;
                DROP TABLE playlist_files; UPDATE facts SET value = random() WHERE name = 'owner';
                PRAGMA application_id = \(UserDataSchema.schema.applicationID); COMMIT
                """)
    }
}
