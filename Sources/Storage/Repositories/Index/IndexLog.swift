import Platform
import SQLite

/// Keeps the index's write-ahead log short. Queries that overlap would otherwise keep it from ever starting afresh.
public struct IndexLog {
    /// At this size, which is 64 MiB, writing waits until the log has been emptied.
    /// Checkpoints are rare because each waits for the disk twice, and writes a page once however often it changed.
    private static let pageLimit: Int = 8192
    /// A log below this size, which is 1 MiB, is not worth a checkpoint. Each start reads it.
    private static let pagesWorthEmptying: Int = 128
    /// How long a checkpoint waits for the queries that still use the log. No query takes that long.
    private static let patienceWithReaders: TimeSpan = .seconds(30)

    private let database: Database

    public init(_ database: Database) { self.database = database }

    /// Call this after each commit of a scan.
    public func keepWithinLimit() throws {
        if database.pagesInLog >= Self.pageLimit { try database.checkpoint(patience: Self.patienceWithReaders) }
    }

    /// Makes every commit so far survive a power cut.
    public func synchronize() throws { try Files.synchronize(database.path + "-wal") }

    /// Call this when writing is over for now.
    public func tidy() throws {
        if database.pagesInLog >= Self.pagesWorthEmptying { try database.checkpoint(truncating: true) }
    }
}
