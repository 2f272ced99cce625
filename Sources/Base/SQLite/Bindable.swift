import CSQLite
import Platform

/// A value that can be a statement's parameter. Parameters are numbered from one.
public protocol Bindable {
    func bind(to row: borrowing Row, at index: Int32)
}

/// Bytes to be bound as TEXT; plain `Bytes` are bound as a BLOB.
public struct SQLText: Bindable, Sendable {
    let bytes: Bytes

    public init(_ bytes: Bytes) { self.bytes = bytes }

    public func bind(to row: borrowing Row, at index: Int32) {
        guard !bytes.isEmpty else { return _ = sqlite3_bind_text(row.statement, index, "", 0, copyOnBind) }
        sqlite3_bind_text(row.statement, index, bytes.array, Int32(clamping: bytes.count), copyOnBind)
    }
}

/// `SQLITE_TRANSIENT`, whose macro Swift cannot import. It has SQLite copy the bytes at once.
private var copyOnBind: sqlite3_destructor_type { unsafeBitCast(-1, to: sqlite3_destructor_type.self) }

extension Bytes: Bindable {
    public func bind(to row: borrowing Row, at index: Int32) {
        // Empty bytes need not have an address, and SQLite takes a null address for NULL.
        if isEmpty {
            sqlite3_bind_zeroblob(row.statement, index, 0)
        } else {
            sqlite3_bind_blob64(row.statement, index, array, UInt64(count), copyOnBind)
        }
    }
}

extension String: Bindable {
    public func bind(to row: borrowing Row, at index: Int32) { SQLText(Bytes(self)).bind(to: row, at: index) }
}

extension Int: Bindable {
    public func bind(to row: borrowing Row, at index: Int32) { sqlite3_bind_int64(row.statement, index, Int64(self)) }
}

extension Int32: Bindable {
    public func bind(to row: borrowing Row, at index: Int32) { sqlite3_bind_int(row.statement, index, self) }
}

extension Bool: Bindable {
    public func bind(to row: borrowing Row, at index: Int32) { sqlite3_bind_int(row.statement, index, self ? 1 : 0) }
}

extension Optional: Bindable where Wrapped: Bindable {
    public func bind(to row: borrowing Row, at index: Int32) {
        if let self { self.bind(to: row, at: index) } else { sqlite3_bind_null(row.statement, index) }
    }
}

extension Double: Bindable {
    public func bind(to row: borrowing Row, at index: Int32) { sqlite3_bind_double(row.statement, index, self) }
}
