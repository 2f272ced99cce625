/// The identity of a stored or smart playlist, which outlives a change of its name.
public struct PlaylistID: Hashable, Sendable {
    public let number: Int

    public init(_ number: Int) { self.number = number }
}
