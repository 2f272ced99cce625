import Model
import Platform

struct FLACCodec: Codec {
    let description: DecoderDescription = DecoderDescription(
        name: "flac", suffixes: ["flac"],
        mimeTypes: ["application/flac", "application/x-flac", "audio/flac", "audio/x-flac"])

    func recognises(_ signature: Bytes) -> Bool { signature.hasPrefix(FLACStream.magic) }

    func metadata(of file: AudioFile) throws -> SongMetadata {
        let stream = try FLACStream(in: file.source, at: file.contentStart)
        let own = try stream.comments?.tagsAndCueSheet()
        return SongMetadata(
            tags: Tags(merging: [own?.tags ?? Tags()] + (try file.leadingTags.map { try $0.tags() })),
            duration: stream.frameCount.map(stream.format.duration), format: stream.format,
            audioHash: try audioHash(of: stream, in: file), cueSheet: own?.cueSheet)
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
        let stream = try FLACStream(in: file.source, at: file.contentStart)
        let decoder = try FLACDecoder(stream, input: InputCursor(file.source, range: OuterTags(of: file).content))
        decoder.loudness = Loudness(comments: try comments(of: file))
        return decoder
    }

    private func audioHash(of stream: FLACStream, in file: AudioFile) throws -> Int {
        var hash: StableHash
        if let checksum = stream.checksum {
            hash = StableHash(of: checksum)
        } else {
            let audio = try OuterTags(of: file).content.dropFirst(stream.audioStart - file.contentStart)
            hash = try file.source.fingerprint(of: audio)
            hash.add(try file.source.read(audio, limit: 1024))
        }
        hash.add(stream.frameCount ?? 0)
        return hash.value
    }
}
