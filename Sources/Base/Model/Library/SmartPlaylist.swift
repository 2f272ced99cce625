import Platform

/// A playlist whose songs are the answer to a query.
public struct SmartPlaylist: Sendable {
    public var name: Bytes
    public let filter: FilterText
    /// As the client wrote it.
    public let sort: Bytes?
    /// Nil for all songs.
    public let window: Range<Int>?
    /// Fixes a random order, so that what a client has listed is what it loads.
    public var seed: Int = .random(in: .min ... .max)
    /// When its songs last changed, in seconds since 1970.
    public var modified: Int = Time.now
    /// A hash of the songs that it had then.
    public var songsHash: Int = 0

    public init(name: Bytes, filter: FilterText, sort: Bytes?, window: Range<Int>?) throws(Failure) {
        if let sort { _ = try SortOrder(parsing: sort) }
        self.name = name
        self.filter = filter
        self.sort = sort
        self.window = window
    }

    public var query: SongQuery {
        let order = sort.flatMap { try? SortOrder(parsing: $0, seed: seed) }
        return SongQuery(filter: filter.filter, order: order, window: window ?? 0..<Int.max)
    }

    public var isRandom: Bool { query.order?.key == .random(seed: seed) }

    /// Whether its songs can change by the passing of time alone.
    public var followsClock: Bool {
        filter.filter.conditions.contains { if case .recent = $0 { true } else { false } }
    }
}
