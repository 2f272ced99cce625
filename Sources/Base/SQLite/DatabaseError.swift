import CSQLite
import Platform

/// A failure that SQLite has reported, with the file that it concerns.
public struct DatabaseError: Error, CustomStringConvertible, Sendable {
    /// `SQLITE_IOERR_SHMSIZE`, whose macro Swift cannot import.
    private static let cannotGrowSharedMemory: Int32 = SQLITE_IOERR | 19 << 8
    /// `SQLITE_IOERR_FSYNC`, likewise.
    private static let cannotSync: Int32 = SQLITE_IOERR | 4 << 8

    /// SQLite's extended result code.
    let code: Int32
    public let path: FilePath
    public let reason: String
    public private(set) var description: String

    init(code: Int32, path: FilePath, reason: String) {
        self.code = code
        self.path = path
        self.reason = reason
        description = path == Database.inMemory ? reason : "\(path.fileName): \(reason)"
    }

    /// Whether the file is corrupt, or no database at all.
    public var isDamage: Bool { code.primaryCode == SQLITE_CORRUPT || code.primaryCode == SQLITE_NOTADB }
    /// Whether the disk is too full for the file through which processes share a write-ahead log.
    public var lacksRoomToShare: Bool { code == Self.cannotGrowSharedMemory }

    /// The same error with another message.
    public func described(as text: String) -> DatabaseError {
        var error = self
        error.description = text
        return error
    }
}

extension DatabaseError {
    /// The error of the call on a connection that has just returned `code`.
    init(code: Int32, connection: OpaquePointer?, path: FilePath) {
        let isReadOnly = code.primaryCode == SQLITE_READONLY
        var reason = isReadOnly ? "the file or its disk is read-only" : String(cString: sqlite3_errmsg(connection))

        let extendedCode = sqlite3_extended_errcode(connection)
        if extendedCode == Self.cannotSync { reason = "it cannot be synced to its disk" }

        let comesFromSystem = code.primaryCode == SQLITE_IOERR || code.primaryCode == SQLITE_CANTOPEN
        let systemCode = sqlite3_system_errno(connection)
        if comesFromSystem, systemCode != 0 { reason += " (\(SystemError(code: systemCode, action: "").reason))" }

        self.init(code: extendedCode.primaryCode == code ? extendedCode : code, path: path, reason: reason)
    }
}

extension Int32 {
    /// The general kind of an extended result code, which is its lowest byte.
    fileprivate var primaryCode: Int32 { self & 0xFF }
}
