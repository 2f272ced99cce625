/// Says which song a playlist's entry means, where its path does not.
public struct SongPin: Hashable, Sendable {
    public let song: SongID
    /// The hash of its audio. A playlist can come to a library in which the id is another song's.
    public let audioHash: Int

    public init(song: SongID, audioHash: Int) {
        self.song = song
        self.audioHash = audioHash
    }
}
