import Model
import Platform

/// Names an output within one partition.
public struct OutputID: Hashable, Sendable {
    public let number: Int

    public init(_ number: Int) { self.number = number }
}

/// An output or a room, as one partition sees it.
public struct OutputStatus: Sendable {
    public let id: OutputID
    public let name: Bytes
    /// Nil if it has moved on to another partition. As in MPD it keeps its place, so that the others keep their ids.
    public internal(set) var plugin: Bytes?
    public internal(set) var isEnabled: Bool = false
    public internal(set) var attributes: [(name: Bytes, value: Bytes)] = []
    /// Nil unless it has sound.
    public internal(set) var signalPath: SignalPath?
}
