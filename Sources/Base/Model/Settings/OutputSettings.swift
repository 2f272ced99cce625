import Platform

/// One `audio_output` block.
public struct OutputSettings: Sendable {
    public let type: Bytes
    public let name: Bytes
    /// Every other line of the block, by MPD's name for it.
    public let options: [Bytes: Bytes]
    /// The file and line of the block, for messages.
    public let origin: String

    public init(type: Bytes, name: Bytes, options: [Bytes: Bytes], origin: String) {
        self.type = type
        self.name = name
        self.options = options
        self.origin = origin
    }
}
