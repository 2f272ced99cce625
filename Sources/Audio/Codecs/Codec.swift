import Model
import Platform

/// All that is known about one family of audio files.
protocol Codec: Sendable {
    var description: DecoderDescription { get }

    /// Whether a file is of this family, judged by its first 16 bytes after any ID3v2 tags.
    func recognises(_ signature: Bytes) -> Bool

    func metadata(of file: AudioFile) throws -> SongMetadata
    /// The tags alone, which take less reading.
    func tags(of file: AudioFile) throws -> Tags
    func comments(of file: AudioFile) throws -> [Comment]
    /// What its ID3 tags have in their frames for lyrics.
    func framedLyrics(of file: AudioFile) throws -> [Lyrics]
    func picture(of file: AudioFile) throws -> Picture?
    func decoder(of file: AudioFile) throws -> any Decoder
}

extension Codec {
    func framedLyrics(of file: AudioFile) throws -> [Lyrics] { try file.leadingTags.flatMap { try $0.lyrics { nil } } }
}

/// What a codec is called and which files it takes, as clients are told.
public struct DecoderDescription: Sendable {
    public let name: Bytes
    public let suffixes: [Bytes]
    public let mimeTypes: [Bytes]
}
