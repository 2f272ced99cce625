import Model
import Platform

/// Vorbis, Opus and FLAC in Ogg. Each is announced by itself, but the content decides which library decodes.
struct OggCodec: Codec {
    static let all: [OggCodec] = [
        DecoderDescription(
            name: "vorbis", suffixes: ["ogg", "oga"],
            mimeTypes: ["application/ogg", "application/x-ogg", "audio/ogg", "audio/vorbis", "audio/x-vorbis+ogg"]),
        DecoderDescription(name: "oggflac", suffixes: ["ogg", "oga"], mimeTypes: ["audio/ogg", "audio/x-flac+ogg"]),
        DecoderDescription(name: "opus", suffixes: ["opus", "ogg", "oga"], mimeTypes: ["audio/ogg", "audio/opus"]),
    ].map(OggCodec.init)

    let description: DecoderDescription

    func recognises(_ signature: Bytes) -> Bool { signature.hasPrefix(OggPage.magic) }

    func metadata(of file: AudioFile) throws -> SongMetadata {
        let stream = try OggStream(in: file.source, at: file.contentStart)
        let own = try stream.comments()?.tagsAndCueSheet()
        let decoder = try decoder(of: stream, in: file)
        let frameCount = decoder.frameCount
        return SongMetadata(
            tags: try file.tags(completing: own?.tags),
            duration: frameCount.map(decoder.format.duration), format: decoder.format,
            audioHash: try stream.audioHash(frameCount: frameCount), cueSheet: own?.cueSheet)
    }

    func comments(of file: AudioFile) throws -> [Comment] {
        try OggStream(in: file.source, at: file.contentStart).comments()?.comments() ?? []
    }

    func picture(of file: AudioFile) throws -> Picture? {
        let stream = try OggStream(in: file.source, at: file.contentStart)
        var choice = PictureChoice()
        if stream.kind == .flac {
            try stream.flac().offerPictures(in: stream.packets, to: &choice)
        } else {
            try stream.comments()?.offerPictures(to: &choice)
        }
        return choice.picture
    }

    func decoder(of file: AudioFile) throws -> any Decoder {
        try decoder(of: OggStream(in: file.source, at: file.contentStart), in: file)
    }

    private func decoder(of stream: OggStream, in file: AudioFile) throws -> any Decoder {
        let input = InputCursor(file.source, range: try OuterTags(of: file).content)
        guard stream.kind == .flac else { return try OggDecoder(input, isOpus: stream.kind == .opus) }
        let flac = try stream.flac()
        let length = try flac.frameCount ?? stream.lastPosition(in: file.source)
        let decoder = try FLACDecoder(flac, input: input, isInOgg: true, frameCount: length)
        decoder.loudness = Loudness(comments: try stream.comments()?.comments() ?? [])
        return decoder
    }
}
