import Model
import Platform

/// MPEG audio of layers 1 to 3.
struct MPEGCodec: Codec {
    let description: DecoderDescription = DecoderDescription(
        name: "mpg123", suffixes: ["mp3", "mp2", "mp1", "mpa", "mpga", "m2a"], mimeTypes: ["audio/mpeg"])

    func recognises(_ signature: Bytes) -> Bool { MPEGHeader(signature) != nil }

    func metadata(of file: AudioFile) throws -> SongMetadata {
        let outer = try OuterTags(of: file)
        let tags = try outer.tags()
        let stream = try MPEGStream(in: file, within: outer.content)
        let format = stream.header.format
        let frames = try stream.parts(in: file).reduce(0) {
            try $0 + $1.frameCount() * format.rate / $1.header.format.rate
        }
        return SongMetadata(
            tags: tags, duration: format.duration(frames: frames), format: format, audioHash: try stream.audioHash(),
            audioSize: stream.range.count - stream.audioOffset)
    }

    func tags(of file: AudioFile) throws -> Tags { try OuterTags(of: file).tags() }

    func comments(of file: AudioFile) throws -> [Comment] { try OuterTags(of: file).comments() }

    func framedLyrics(of file: AudioFile) throws -> [Lyrics] {
        let outer = try OuterTags(of: file)
        return try outer.id3v2.flatMap { tag in
            try tag.lyrics {
                let header = try MPEGStream(in: file, within: outer.content).header
                return header.format.seconds(frames: header.frameCount)
            }
        }
    }

    func picture(of file: AudioFile) throws -> Picture? {
        var choice = PictureChoice()
        try OuterTags(of: file).offerPictures(to: &choice)
        return choice.picture
    }

    func decoder(of file: AudioFile) throws -> any Decoder {
        let outer = try OuterTags(of: file)
        let stream = try MPEGStream(in: file, within: outer.content)
        var loudness = try outer.loudness()
        loudness.isEncodersGuess = !loudness.gain.hasGain
        loudness.gain = loudness.gain.or(stream.vbrHeader?.gain ?? ReplayGain())
        func decoder(of part: MPEGStream) throws -> any Decoder {
            let decoder = try MPEGDecoder(part)
            decoder.loudness = loudness
            return decoder
        }
        let parts = try stream.parts(in: file)
        guard parts.count > 1 else { return try decoder(of: stream) }
        return try ChainDecoder(
            parts.map { part in
                ChainDecoder.Part(seconds: part.header.format.seconds(frames: try part.frameCount())) {
                    try decoder(of: part)
                }
            })
    }
}
