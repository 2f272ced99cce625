import CSQLite
import Platform

/// A statement's parameters before it runs, and its current row while it does.
public struct Row: ~Copyable {
    let statement: OpaquePointer?

    @usableFromInline func reset() { sqlite3_reset(statement) }

    public func isNull(_ column: Int32) -> Bool { sqlite3_column_type(statement, column) == SQLITE_NULL }
    public func integer(_ column: Int32) -> Int { Int(sqlite3_column_int64(statement, column)) }
    public func int32(_ column: Int32) -> Int32 { sqlite3_column_int(statement, column) }
    public func number(_ column: Int32) -> Double { sqlite3_column_double(statement, column) }
    public func optionalInteger(_ column: Int32) -> Int? { isNull(column) ? nil : integer(column) }
    public func optionalBytes(_ column: Int32) -> Bytes? { isNull(column) ? nil : bytes(column) }
    public func bytes(_ column: Int32) -> Bytes { withSpan(column) { Bytes($0) } }

    /// The elements of a column that was written as `Bytes(packing:)`.
    @inlinable public func unpacked<Element: Packable>(_ column: Int32) -> [Element] {
        var elements: [Element] = []
        withSpan(column) { elements.append(unpacking: $0) }
        return elements
    }

    /// Lends the column's bytes without copying them.
    @inlinable public func withSpan<Result>(
        _ column: Int32, _ body: (Span<UInt8>) throws -> Result
    ) rethrows -> Result {
        let buffer = buffer(column)
        return try body(buffer.span)
    }

    @usableFromInline func buffer(_ column: Int32) -> UnsafeBufferPointer<UInt8> {
        let start = sqlite3_column_blob(statement, column)?.assumingMemoryBound(to: UInt8.self)
        return UnsafeBufferPointer(start: start, count: start == nil ? 0 : Int(sqlite3_column_bytes(statement, column)))
    }
}
