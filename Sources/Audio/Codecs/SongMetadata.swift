import Model
import Platform

/// What a scan learns from an audio file.
public struct SongMetadata: Equatable, Sendable {
    public var tags: Tags
    /// The length, in whole milliseconds.
    public var duration: TimeSpan?
    public var format: AudioFormat?
    /// A hash of the recording apart from its tags, by which a moved or retagged file is recognised.
    /// Song identities store it, so the way that each codec computes it must never change.
    public var audioHash: Int = 0
    /// The text of a `CUESHEET` comment.
    public var cueSheet: Bytes?
    /// How many of the file's bytes are not tags or pictures, where the codec knows that.
    var audioSize: Int?

    /// The mean bitrate in kbit/s.
    public func bitrate(fileSize: Int) -> Int? {
        guard let duration, duration > .zero else { return nil }
        return Int(saturating: Double(audioSize ?? fileSize) * 8 / 1000 / duration.seconds)
    }
}
