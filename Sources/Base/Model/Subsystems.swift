import Platform

/// The kinds of change that `idle` reports.
public struct Subsystems: OptionSet, Sendable {
    public let rawValue: UInt16

    public init(rawValue: UInt16) { self.rawValue = rawValue }

    public static let database: Subsystems = Subsystems(rawValue: 1 << 0)
    public static let storedPlaylist: Subsystems = Subsystems(rawValue: 1 << 1)
    public static let queue: Subsystems = Subsystems(rawValue: 1 << 2)
    public static let player: Subsystems = Subsystems(rawValue: 1 << 3)
    public static let mixer: Subsystems = Subsystems(rawValue: 1 << 4)
    public static let output: Subsystems = Subsystems(rawValue: 1 << 5)
    public static let options: Subsystems = Subsystems(rawValue: 1 << 6)
    public static let sticker: Subsystems = Subsystems(rawValue: 1 << 7)
    public static let update: Subsystems = Subsystems(rawValue: 1 << 8)
    public static let subscription: Subsystems = Subsystems(rawValue: 1 << 9)
    public static let message: Subsystems = Subsystems(rawValue: 1 << 10)
    public static let mount: Subsystems = Subsystems(rawValue: 1 << 12)
    public static let partition: Subsystems = Subsystems(rawValue: 1 << 13)
    public static let all: Subsystems = Subsystems(rawValue: .max)

    /// By bit, which is also the order of MPD's replies.
    private static let allNames: [Bytes] = [
        "database", "stored_playlist", "playlist", "player", "mixer", "output", "options", "sticker", "update",
        "subscription", "message", "neighbor", "mount", "partition",
    ]

    public init?(named name: Bytes) {
        guard let bit = Self.allNames.firstIndex(of: name.lowercasedASCII) else { return nil }
        rawValue = 1 << bit
    }

    public var names: [Bytes] { Self.allNames.indices.filter { rawValue >> $0 & 1 != 0 }.map { Self.allNames[$0] } }
}
