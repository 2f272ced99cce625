/// A search: which songs, in which order, and which part of the result.
public struct SongQuery: Sendable {
    public var filter: Filter
    public var order: SortOrder?
    /// The positions in the result that are wanted.
    public var window: Range<Int>

    public init(filter: Filter, order: SortOrder? = nil, window: Range<Int> = 0..<Int.max) {
        self.filter = filter
        self.order = order
        self.window = window
    }
}

extension Array {
    /// The elements at those of these positions that exist.
    @inlinable public func within(_ window: Range<Int>) -> ArraySlice<Element> { self[window.clamped(to: indices)] }
}
