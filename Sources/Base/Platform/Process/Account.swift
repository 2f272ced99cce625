import Glibc

/// An entry of the system's user database.
public struct Account: Sendable {
    public let name: Bytes
    public let home: FilePath
    let user: uid_t
    let group: gid_t

    public init?(named name: Bytes) { self.init(name.withCString { getpwnam($0) }) }

    public static var current: Account? { Account(getpwuid(geteuid())) }

    private init?(_ entry: UnsafeMutablePointer<passwd>?) {
        guard let entry = entry?.pointee else { return nil }
        name = Bytes(cString: entry.pw_name)
        home = FilePath(Bytes(cString: entry.pw_dir))
        user = entry.pw_uid
        group = entry.pw_gid
    }

    /// Whether the system has a group of this name.
    public static func hasGroup(named name: Bytes) -> Bool { groupID(named: name) != nil }

    static func groupID(named name: Bytes) -> gid_t? { name.withCString { getgrnam($0) }?.pointee.gr_gid }
}
