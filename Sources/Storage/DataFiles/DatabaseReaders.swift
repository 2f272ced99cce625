import Platform
import SQLite

/// The read-only connections to the index and the user data. Reads run side by side, and beside the writers.
public final class DatabaseReaders: Sendable {
    private let index: ReaderPool
    /// The loop has connections of its own, so that large queries do not push the upper levels of the indexes out of
    /// its page cache.
    private let indexForLoop: ReaderPool
    private let userData: ReaderPool

    public init(folder: DataFolder) {
        index = ReaderPool(path: folder.indexPath)
        indexForLoop = ReaderPool(path: folder.indexPath)
        userData = ReaderPool(path: folder.userDataPath)
    }

    // MARK: Reading. Each closure is one transaction.

    /// Reads any amount of the index, on a thread that may wait.
    public func readIndex<Result>(_ body: (Database) throws -> Result) throws -> Result {
        BlockingCheck.assertOffLoop()
        return try index.read(body)
    }

    /// Reads any amount of the user data, on a thread that may wait.
    public func readUserData<Result>(_ body: (Database) throws -> Result) throws -> Result {
        BlockingCheck.assertOffLoop()
        return try userData.read(body)
    }

    /// Reads a bounded number of rows of the index, each found by its key.
    @Loop public func lookUpInIndex<Result>(_ body: (Database) throws -> Result) throws -> Result {
        try indexForLoop.read(body)
    }

    /// Reads a bounded number of rows of the user data, each found by its key. Any thread may do this.
    public func lookUpInUserData<Result>(_ body: (Database) throws -> Result) throws -> Result {
        try userData.read(body)
    }

    // MARK: Damage to the index

    /// The first sign that the present index is damaged.
    public var indexDamage: DatabaseError? { index.damage ?? indexForLoop.damage }

    public func whenIndexProvesDamaged(_ notify: @escaping @Sendable () -> Void) {
        for pool in [index, indexForLoop] { pool.didFindDamage.value = notify }
    }

    /// Takes an error of the index's writer as a sign of damage, if it is one.
    public func examine(_ error: any Error) { index.examine(error) }

    /// Queries wait while `replace` puts another index in place. Those that are under way finish on the old one.
    public func replacingIndex(_ replace: () throws -> Void) throws {
        try indexForLoop.startOver { try index.startOver(after: replace) }
    }
}
