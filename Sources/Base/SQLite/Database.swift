import CSQLite
import Platform

/// One connection. It may move between threads, but only one may use it at a time.
public final class Database {
    /// The size of the largest file that is read into memory whole.
    public static let sizeLimit: Int = Int(Int32.max)
    /// SQLite's name for a database that has no file.
    static let inMemory: FilePath = ":memory:"
    /// How long a statement waits for another connection's lock.
    private static let busyTimeout: TimeSpan = .seconds(10)
    /// How long one try at a checkpoint waits for readers.
    private static let checkpointTimeout: TimeSpan = .milliseconds(50)

    public let path: FilePath
    private var handle: OpaquePointer?
    /// The prepared statements. The key is the address of the SQL literal, so only fixed ones can ever be cached.
    private var statements: [UnsafeRawPointer: OpaquePointer] = [:]
    /// How many pages the write-ahead log held after this connection's last commit.
    public private(set) var pagesInLog: Int = 0

    /// Turns memory statistics off, once. They take a global lock around every allocation.
    private static let configured: Void = { _ = nightjar_sqlite_drop_memory_statistics() }()

    private static let didCommit:
        @convention(c) (UnsafeMutableRawPointer?, OpaquePointer?, UnsafePointer<CChar>?, Int32) -> Int32 = {
            database, _, _, pages in
            if let database { Unmanaged<Database>.fromOpaque(database).takeUnretainedValue().pagesInLog = Int(pages) }
            return SQLITE_OK
        }

    /// Opens or creates a file. `isUnshared` locks other processes out, and needs no room on the disk for sharing.
    public init(path: FilePath, isReadOnly: Bool = false, isUnshared: Bool = false) throws {
        Self.configured
        self.path = path
        let access = isReadOnly ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE
        var handle: OpaquePointer?
        let fileLayer = isUnshared ? "unix-excl" : "unix"
        let code = path.withCString { sqlite3_open_v2($0, &handle, access | SQLITE_OPEN_NOMUTEX, fileLayer) }
        self.handle = handle
        try check(code)
        sqlite3_busy_timeout(handle, Int32(Self.busyTimeout.milliseconds))
        // A file that was refused must stay as it is.
        nightjar_sqlite_write_nothing_on_close(handle)
        // This takes the place of SQLite's automatic checkpoints.
        sqlite3_wal_hook(handle, Self.didCommit, Unmanaged.passUnretained(self).toOpaque())
    }

    /// A read-only database over a copy of a file's bytes.
    public convenience init(image: Bytes) throws {
        try self.init(path: Self.inMemory)
        guard let copy = sqlite3_malloc64(UInt64(max(1, image.count)))?.assumingMemoryBound(to: UInt8.self) else {
            throw DatabaseError(code: SQLITE_NOMEM, path: path, reason: "out of memory")
        }
        copy.update(from: image.array, count: image.count)
        // A database in memory cannot have a write-ahead log, so the header must not announce one.
        let formatVersionOffsets = 18...19
        let versionWithLog: UInt8 = 2
        let versionWithoutLog: UInt8 = 1
        for offset in formatVersionOffsets where image.byte(at: offset) == versionWithLog {
            copy[offset] = versionWithoutLog
        }
        let size = Int64(image.count)
        let flags = SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_READONLY
        try check(sqlite3_deserialize(handle, "main", copy, size, size, UInt32(flags)))
        try execute(script: "PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON")
    }

    deinit {
        for statement in statements.values { sqlite3_finalize(statement) }
        sqlite3_close_v2(handle)
    }

    public var changedRowCount: Int { Int(sqlite3_changes(handle)) }
    public var lastInsertedRow: Int { Int(sqlite3_last_insert_rowid(handle)) }

    // MARK: Statements

    /// Runs any number of statements that take no arguments.
    public func execute(script: String) throws { try check(sqlite3_exec(handle, script, nil, nil, nil)) }

    @inlinable public func run<each Value: Bindable>(_ sql: StaticString, _ values: repeat each Value) throws {
        try forEachRow(sql, repeat each values) { _ in }
    }

    /// Runs a statement, and lends each row to `visit`, which must not run the same statement again.
    @inlinable public func forEachRow<each Value: Bindable>(
        _ sql: StaticString, _ values: repeat each Value, visit: (borrowing Row) throws -> Void
    ) throws {
        let row = try statement(sql)
        defer { row.reset() }
        var index: Int32 = 0
        for value in repeat each values {
            index += 1
            value.bind(to: row, at: index)
        }
        while try step(row) { try visit(row) }
    }

    @inlinable public func rows<Result, each Value: Bindable>(
        _ sql: StaticString, _ values: repeat each Value, as read: (borrowing Row) throws -> Result
    ) throws -> [Result] {
        var results: [Result] = []
        try forEachRow(sql, repeat each values) { results.append(try read($0)) }
        return results
    }

    @inlinable public func firstRow<Result, each Value: Bindable>(
        _ sql: StaticString, _ values: repeat each Value, as read: (borrowing Row) throws -> Result
    ) throws -> Result? {
        var result: Result?
        try forEachRow(sql, repeat each values) { if result == nil { result = try read($0) } }
        return result
    }

    /// The first column of the first row. Nil if there is no row, or if the value is NULL.
    @inlinable public func integer<each Value: Bindable>(
        _ sql: StaticString, _ values: repeat each Value
    ) throws -> Int? {
        try firstRow(sql, repeat each values) { $0.optionalInteger(0) } ?? nil
    }

    // MARK: Transactions

    /// Everything that `body` reads comes from one moment.
    public func reading<Result>(_ body: () throws -> Result) throws -> Result { try transaction("BEGIN", body) }

    /// Everything that `body` writes is kept, or nothing is.
    public func writing<Result>(_ body: () throws -> Result) throws -> Result {
        try transaction("BEGIN IMMEDIATE", body)
    }

    /// The statements of `body` throw `CancellationError` soon after the token is cancelled.
    public func stopping<Result>(on token: CancellationToken, _ body: () throws -> Result) rethrows -> Result {
        let instructionsBetweenLooks: Int32 = 10_000
        sqlite3_progress_handler(
            handle, instructionsBetweenLooks,
            { token in
                guard let token else { return 0 }
                return Unmanaged<CancellationToken>.fromOpaque(token).takeUnretainedValue().isCancelled ? 1 : 0
            }, Unmanaged.passUnretained(token).toOpaque())
        defer { sqlite3_progress_handler(handle, 0, nil, nil) }
        return try withExtendedLifetime(token, body)
    }

    // MARK: Upkeep

    /// Folds the write-ahead log into the main file and syncs both, so that the next commit starts the log afresh.
    /// It waits up to `patience` for the readers that still use the log, and returns whether they let it finish.
    /// A log that is not truncated keeps its room on the disk, so writes go on for a while when that is full.
    ///
    /// Only a file's one writer may do this. In SQLite before 3.51.3, a checkpoint on one connection that meets a
    /// commit on another can lose that commit, which its documentation of WAL mode calls the WAL-reset bug.
    @discardableResult
    public func checkpoint(patience: TimeSpan = .zero, truncating: Bool = false) throws -> Bool {
        // Short tries, since one goes on waiting for a reader's lock even after a newer reader has taken it over.
        sqlite3_busy_timeout(handle, Int32(Self.checkpointTimeout.milliseconds))
        defer { sqlite3_busy_timeout(handle, Int32(Self.busyTimeout.milliseconds)) }
        let mode = truncating ? SQLITE_CHECKPOINT_TRUNCATE : SQLITE_CHECKPOINT_RESTART
        let deadline = Instant.now + patience
        repeat {
            let code = sqlite3_wal_checkpoint_v2(handle, nil, mode, nil, nil)
            guard code != SQLITE_BUSY else { continue }
            try check(code)
            pagesInLog = 0
            return true
        } while .now < deadline
        return false
    }

    /// Reads every page, and throws on damage.
    public func checkStructure() throws { try expectOK(from: "PRAGMA quick_check(1)") }

    /// Also compares each index with its table.
    public func checkIntegrity() throws { try expectOK(from: "PRAGMA integrity_check(1)") }

    private func expectOK(from pragma: StaticString) throws {
        let report = try firstRow(pragma) { $0.bytes(0) }
        guard let report, report != "ok" else { return }
        // The first of several lines only names the database.
        let findings = report.cut(at: "\n")?.after ?? report
        throw DatabaseError(code: SQLITE_CORRUPT, path: path, reason: findings.replacing("\n", with: " ").text)
    }

    public func releaseCache() { sqlite3_db_release_memory(handle) }

    // MARK: Steps

    private func transaction<Result>(_ begin: StaticString, _ body: () throws -> Result) throws -> Result {
        try run(begin)
        do {
            let result = try body()
            try run("COMMIT")
            return result
        } catch {
            // After some errors SQLite has rolled back by itself.
            let isStillOpen = sqlite3_get_autocommit(handle) == 0
            if isStillOpen { try? run("ROLLBACK") }
            throw error
        }
    }

    @usableFromInline func statement(_ sql: StaticString) throws -> Row {
        let key = UnsafeRawPointer(sql.utf8Start)
        if let cached = statements[key] { return Row(statement: cached) }
        var prepared: OpaquePointer?
        let flags = UInt32(SQLITE_PREPARE_PERSISTENT)
        try check(sqlite3_prepare_v3(handle, key.assumingMemoryBound(to: CChar.self), -1, flags, &prepared, nil))
        statements[key] = prepared
        return Row(statement: prepared)
    }

    /// Goes to the next row. Returns false if there is none.
    @usableFromInline func step(_ row: borrowing Row) throws -> Bool {
        let code = sqlite3_step(row.statement)
        if code != SQLITE_ROW && code != SQLITE_DONE { try check(code) }
        return code == SQLITE_ROW
    }

    private func check(_ code: Int32) throws {
        guard code != SQLITE_OK else { return }
        guard code != SQLITE_INTERRUPT else { throw CancellationError() }
        throw DatabaseError(code: code, connection: handle, path: path)
    }
}
