import Model
import Platform

public struct SongMetadata: Equatable, Sendable {
    public var tags: Tags
    /// In milliseconds.
    public var duration: TimeSpan?
    public var format: AudioFormat?
    /// Identifies the recording apart from its tags, so that a moved or retagged file is recognised.
    public var audioHash: Int
    /// The text of a `CUESHEET` comment.
    public var cueSheet: Bytes?

    public init(
        tags: Tags = Tags(), duration: TimeSpan? = nil, format: AudioFormat? = nil, audioHash: Int = 0,
        cueSheet: Bytes? = nil
    ) {
        (self.tags, self.duration, self.format) = (tags, duration, format)
        (self.audioHash, self.cueSheet) = (audioHash, cueSheet)
    }
}
