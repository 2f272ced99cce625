import Platform

/// One `filter` block.
public struct FilterSettings: Sendable {
    /// Every line of the block, by MPD's name for it.
    public let options: [Bytes: Bytes]
    /// The file and line of the block, for messages.
    public let origin: String

    public init(options: [Bytes: Bytes], origin: String) {
        self.options = options
        self.origin = origin
    }
}
