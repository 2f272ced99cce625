import Model
import Platform

/// FLAC in its own container.
struct FLACCodec: Codec {
    /// How much of the audio's start is hashed where there is no checksum. Stored audio hashes depend on it.
    private static let hashedBytes: Int = 1024

    let description: DecoderDescription = DecoderDescription(
        name: "flac", suffixes: ["flac"],
        mimeTypes: ["application/flac", "application/x-flac", "audio/flac", "audio/x-flac"])

    func recognises(_ signature: Bytes) -> Bool { signature.hasPrefix(FLACStream.magic) }

    func metadata(of file: AudioFile) throws -> SongMetadata {
        let stream = try FLACStream(in: file.source, at: file.contentStart)
        let own = try stream.comments?.tagsAndCueSheet()
        let frameCount = stream.frameCount ?? (try? decoder(of: stream, in: file))?.frameCount
        return SongMetadata(
            tags: try file.tags(completing: own?.tags),
            duration: frameCount.map(stream.format.duration), format: stream.format,
            audioHash: try audioHash(of: stream, in: file), cueSheet: own?.cueSheet,
            audioSize: max(0, file.source.size - stream.audioStart))
    }

    func tags(of file: AudioFile) throws -> Tags {
        try file.tags(completing: FLACStream(in: file.source, at: file.contentStart).comments?.tagsAndCueSheet().tags)
    }

    func comments(of file: AudioFile) throws -> [Comment] {
        let own = try FLACStream(in: file.source, at: file.contentStart).comments?.comments() ?? []
        return own + (try file.leadingTags.flatMap { try $0.comments() })
    }

    func picture(of file: AudioFile) throws -> Picture? {
        let stream = try FLACStream(in: file.source, at: file.contentStart)
        var choice = PictureChoice()
        try stream.offerPictures(in: file.source, to: &choice)
        for tag in file.leadingTags { try tag.offerPictures(to: &choice) }
        return choice.picture
    }

    func decoder(of file: AudioFile) throws -> any Decoder {
        let decoder = try decoder(of: FLACStream(in: file.source, at: file.contentStart), in: file)
        decoder.follow(try comments(of: file), id3: file.leadingTags)
        return decoder
    }

    private func decoder(of stream: FLACStream, in file: AudioFile) throws -> FLACDecoder {
        try FLACDecoder(stream, input: InputCursor(file.source, range: OuterTags(of: file).content))
    }

    /// A hash of the length and the encoder's MD5 sum, or for lack of that of two samples of the audio.
    private func audioHash(of stream: FLACStream, in file: AudioFile) throws -> Int {
        var hash: StableHash
        if let checksum = stream.checksum {
            hash = StableHash(of: checksum)
        } else {
            let audio = try OuterTags(of: file).content.dropFirst(stream.audioStart - file.contentStart)
            hash = try file.source.sampledHash(of: audio)
            hash.add(try file.source.read(audio, limit: Self.hashedBytes))
        }
        hash.add(stream.frameCount ?? 0)
        return hash.value
    }
}
