import Platform

/// What a client may do, in MPD's five classes of commands.
public struct Permissions: OptionSet, Sendable {
    public let rawValue: UInt8

    public init(rawValue: UInt8) { self.rawValue = rawValue }

    public static let read: Permissions = Permissions(rawValue: 1)
    public static let add: Permissions = Permissions(rawValue: 2)
    public static let player: Permissions = Permissions(rawValue: 4)
    public static let control: Permissions = Permissions(rawValue: 8)
    public static let admin: Permissions = Permissions(rawValue: 16)
    public static let all: Permissions = [.read, .add, .player, .control, .admin]

    /// Reads a list such as `read,add`. As in MPD, `control` includes `player`.
    public init(parsing list: Bytes) throws(Failure) {
        let known: [Bytes: Permissions] = [
            "read": .read, "add": .add, "player": .player, "control": [.control, .player], "admin": .admin,
        ]
        self = []
        for name in list.pieces(between: ",").map(\.trimmed) where !name.isEmpty {
            guard let permission = known[name] else {
                throw Failure(.argument, "unknown permission \"\(name)\"; use read, add, player, control or admin")
            }
            insert(permission)
        }
    }
}
