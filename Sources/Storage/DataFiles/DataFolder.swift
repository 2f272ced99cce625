import Model
import Platform
import Repositories
import SQLite

/// The folder of Nightjar's own files, locked against a second server for as long as this value lives.
public struct DataFolder: Sendable {
    public static let userDataName: Bytes = "user-data.sqlite"
    /// One page of SQLite's smallest size, in bytes.
    private static let smallestDatabaseSize: Int = 512

    public let path: FilePath
    private let lock: Descriptor

    public var indexPath: FilePath { path / "index.sqlite" }
    public var userDataPath: FilePath { path / Self.userDataName }

    public init(locking path: FilePath) throws {
        self.path = path
        try Files.makeFolders(path)
        lock = try Self.takeLock(of: path)
        if let fileSystem = Files.networkFileSystem(at: path) {
            Log.warning(
                "the data folder \(path) is on \(fileSystem), a network file system, where SQLite's write-ahead log "
                    + "(WAL) is not safe. Move it to a local disk, and set data_directory")
        }
        Files.removeDrafts(in: path)
    }

    /// The file that a server locks, and writes its process id to.
    public static func lockPath(in folder: FilePath) -> FilePath { folder / "lock" }

    public static func isInUse(_ folder: FilePath) throws -> Bool {
        guard try Files.entry(lockPath(in: folder)) != nil else { return false }
        return try !Descriptor(path: lockPath(in: folder), mode: .read).lockExclusively()
    }

    private static func takeLock(of folder: FilePath) throws -> Descriptor {
        let path = lockPath(in: folder)
        let file: Descriptor
        do { file = try Descriptor(path: path, mode: .lock) } catch {
            // On a read-only disk the server can still play.
            guard let readable = try? Descriptor(path: path, mode: .read) else { throw error }
            file = readable
        }
        do {
            let isLocked = try file.lockExclusively()
            guard isLocked else {
                throw Failure(.system, "another Nightjar is already using the data folder \(folder)")
            }
        } catch let error as SystemError {
            Log.warning(
                "cannot lock the data folder \(folder): \(error.reason). Nothing keeps a second server from damaging "
                    + "it. If it is on NFS, move it to a local disk, and set data_directory")
        }
        file.truncate(to: 0)
        try? file.writeAll("\(Process.id)\n")
        return file
    }

    // MARK: The index

    /// Opens the index for writing.
    /// One that is damaged, or that was built for other user data than `owner`'s, is set aside for a new one.
    public func openIndex(owner: Int) throws -> sending Database {
        do {
            let index = try IndexSchema.open(indexPath)
            let isNew = try MetadataTable(index).value(.owner) == nil
            if isNew { try MetadataTable(index).set(.owner, to: owner) }
            if try MetadataTable(index).value(.owner) == owner {
                try IndexWriter(index).adoptCurrentOrder()
                // A start cannot do without this table, so its damage must show here.
                _ = try ScanRepository(index).scannedSources()
                return index
            }
            Log.warning("the index does not belong to this user data; building a new one")
        } catch let error as DatabaseError where error.isDamage {
            Self.logDamage(ofIndex: error)
        }
        return try replaceIndex(owner: owner)
    }

    /// Sets the index aside as `index.sqlite.old`, and opens an empty one for writing.
    public func replaceIndex(owner: Int) throws -> sending Database {
        try Self.removeLog(of: indexPath)
        if Files.kind(indexPath) != nil { try Files.rename(indexPath, to: indexPath + ".old") }
        let index = try IndexSchema.open(indexPath)
        try MetadataTable(index).set(.owner, to: owner)
        // The old index's columns may still be in memory, so the new one starts above every generation of the old.
        let generation = Instant.now.sinceStart.microseconds + TimeSpan.seconds(Time.now).microseconds
        try MetadataTable(index).set(.generation, to: generation)
        try IndexWriter(index).adoptCurrentOrder()
        return index
    }

    public static func logDamage(ofIndex error: DatabaseError) {
        Log.warning("the index is damaged (\(error)); building a new one. Your own data is not affected")
    }

    // MARK: Checks and repairs

    /// Removes the write-ahead log of a database, and the shared memory that goes with it.
    public static func removeLog(of database: FilePath) throws {
        for path in [database + "-wal", database + "-shm"] where Files.kind(path) != nil { try Files.remove(path) }
    }

    /// Throws if the user data has been cut short. An empty file passes only if nothing shows that it had content.
    /// SQLite would take a file that has lost all its content for a new one, and delete its log.
    public static func checkLength(ofUserData path: FilePath, mustHaveContent: Bool) throws {
        guard let size = try Files.entry(path)?.status.size, size < smallestDatabaseSize else { return }
        let hadContent = size > 0 || mustHaveContent || Files.kind(path + "-wal") != nil
        guard hadContent else { return }
        throw Failure(.system, advice(onDamaged: path, because: "it has been cut to \(size) bytes"))
    }

    /// The message that tells a user what to do about damaged user data.
    public static func advice(onDamaged path: FilePath, because reason: String) -> String {
        "your data in \(path) is damaged (\(reason)) and is left as it is. "
            + "Run nightjar restore with a backup, or move \(path.fileName)* away to start afresh"
    }
}
