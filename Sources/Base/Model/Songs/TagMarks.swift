/// What a file's tags say of it beside the tags that clients know. The raw values are stored.
public struct TagMarks: OptionSet, Sendable {
    public let rawValue: UInt8

    public init(rawValue: UInt8) { self.rawValue = rawValue }

    public static let compilation: TagMarks = TagMarks(rawValue: 1 << 0)
    /// An audiobook or a podcast.
    public static let spoken: TagMarks = TagMarks(rawValue: 1 << 1)
}
