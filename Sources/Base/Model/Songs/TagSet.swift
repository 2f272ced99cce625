/// A set of tags, with one bit for each.
public struct TagSet: OptionSet, Sendable {
    public let rawValue: UInt64

    @inlinable public init(rawValue: UInt64) { self.rawValue = rawValue }
    public init(tags: [Tag]) { rawValue = tags.reduce(0) { $0 | 1 << $1.rawValue } }

    public static let all: TagSet = TagSet(tags: Tag.allCases)
    /// The tags that are read unless `metadata_to_use` says otherwise.
    public static let standard: TagSet = all.subtracting(TagSet(tags: [.comment]))

    /// The tags that MPD 0.24 lacks. Replies have them only for a client that has enabled them by name.
    public static let later: TagSet = TagSet(tags: [.discSubtitle])

    /// The tags that tell which album a song is on. They count even if `metadata_to_use` leaves them out.
    public static let ofAlbum: TagSet = TagSet(tags: [.album, .albumArtist, .albumID, .disc, .track])

    @inlinable public func contains(rawTag: UInt8) -> Bool { rawValue >> rawTag & 1 != 0 }
    public func contains(tag: Tag) -> Bool { contains(rawTag: tag.rawValue) }
    public var tags: [Tag] { Tag.allCases.filter(contains(tag:)) }
}
