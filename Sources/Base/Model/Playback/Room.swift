import Platform

/// A Snapcast client, and what the user has chosen for it.
public struct Room: Equatable, Sendable {
    /// What a client calls itself at every connection.
    public typealias ID = Bytes

    /// The limits of `delay`, in milliseconds.
    public static let delays: ClosedRange<Int> = -500...1000

    public let id: ID
    public var name: Bytes
    public var isEnabled: Bool = true
    /// In percent.
    public var volume: Int = 100
    /// How much later than the others it plays. Below zero it plays earlier, for a speaker that lags.
    public var delay: TimeSpan = .zero

    public init(id: ID, name: Bytes) {
        self.id = id
        self.name = name
    }
}
