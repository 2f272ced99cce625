/// The parts of the server that a change has touched, so that clients know what to look at again.
public struct ChangeKinds: OptionSet, Sendable {
    public let rawValue: UInt16

    public init(rawValue: UInt16) { self.rawValue = rawValue }

    /// Songs or folders.
    public static let library: ChangeKinds = ChangeKinds(rawValue: 1 << 0)
    public static let storedPlaylists: ChangeKinds = ChangeKinds(rawValue: 1 << 1)
    public static let queue: ChangeKinds = ChangeKinds(rawValue: 1 << 2)
    /// What plays, whether it plays, or where in it.
    public static let player: ChangeKinds = ChangeKinds(rawValue: 1 << 3)
    public static let volume: ChangeKinds = ChangeKinds(rawValue: 1 << 4)
    public static let outputs: ChangeKinds = ChangeKinds(rawValue: 1 << 5)
    public static let options: ChangeKinds = ChangeKinds(rawValue: 1 << 6)
    public static let stickers: ChangeKinds = ChangeKinds(rawValue: 1 << 7)
    /// A scan job has begun or ended.
    public static let scans: ChangeKinds = ChangeKinds(rawValue: 1 << 8)
    /// Who listens to which channel.
    public static let subscriptions: ChangeKinds = ChangeKinds(rawValue: 1 << 9)
    /// This client has a message.
    public static let messages: ChangeKinds = ChangeKinds(rawValue: 1 << 10)
    public static let sources: ChangeKinds = ChangeKinds(rawValue: 1 << 11)
    public static let partitions: ChangeKinds = ChangeKinds(rawValue: 1 << 12)
    public static let all: ChangeKinds = ChangeKinds(rawValue: .max)
}
