import Model
import Platform
import Repositories
import SQLite

/// The folder of Nightjar's own files, locked against a second server for as long as this value lives.
public struct DataFolder: Sendable {
    public let path: Bytes
    private let lock: Descriptor

    public var indexPath: Bytes { path / "index.sqlite" }
    public var userDataPath: Bytes { path / "user-data.sqlite" }

    public init(locking path: Bytes) throws {
        self.path = path
        try Files.makeFolders(path)
        lock = try Descriptor(path: path / "lock", mode: .lock)
        guard lock.lockExclusively() else {
            throw Failure(.system, "another Nightjar is already using the data folder \(path)")
        }
    }

    /// An index that is damaged, or that was built for other user data, is set aside for a new one.
    func openIndex(owner: Int) throws -> sending Database {
        do {
            let index = try IndexSchema.open(indexPath)
            if try Facts(index).value(.owner) == nil { try Facts(index).set(.owner, to: owner) }
            if try Facts(index).value(.owner) == owner {
                try IndexWriter(index).adoptCurrentFolding()
                return index
            }
            Log.warning("the index does not belong to this user data; building a new one")
        } catch let error as DatabaseError where error.isDamage {
            Log.warning("the index is damaged (\(error)); building a new one. Your own data is not affected")
        }
        try Files.rename(indexPath, to: indexPath + ".old")
        for suffix: Bytes in ["-wal", "-shm"] { try? Files.remove(indexPath + suffix) }
        return try openIndex(owner: owner)
    }
}
