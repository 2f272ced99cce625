/// The order that a client wants songs in.
public struct SortOrder: Sendable {
    /// What songs are compared by.
    public enum Key: Equatable, Sendable {
        case tag(Tag)
        case modified, added, priority
    }

    public let key: Key
    public let isDescending: Bool

    public init(key: Key, isDescending: Bool) {
        self.key = key
        self.isDescending = isDescending
    }
}
