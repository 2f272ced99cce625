import Platform

/// The bounds that settings can change. Each default is above real use.
public struct Limits: Sendable {
    /// The most partitions that there can be. No setting changes it.
    public static let partitions: Int = 16

    public var queueLength: Int = 1_000_000
    public var connections: Int = 4096
    public var commandListBytes: Int = 8 << 20
    /// How long a client that is not idling may stay silent, or leave a reply unread.
    public var connectionTimeout: TimeSpan = .seconds(60)

    public init() {}
}
