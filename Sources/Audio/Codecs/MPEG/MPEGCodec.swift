import Model
import Platform

/// MP3 and MP2.
struct MPEGCodec: Codec {
    let description: DecoderDescription = DecoderDescription(
        name: "mpg123", suffixes: ["mp3", "mp2"], mimeTypes: ["audio/mpeg"])

    func recognises(_ signature: Bytes) -> Bool { MPEGHeader(signature) != nil }

    func metadata(of file: AudioFile) throws -> SongMetadata {
        let outer = try OuterTags(of: file)
        let tags = try outer.tags()
        let stream = try MPEGStream(in: file.source, within: outer.content)
        let format = stream.header.format
        return SongMetadata(
            tags: tags, duration: format.duration(frames: try stream.frameCount()), format: format,
            audioHash: try stream.audioHash())
    }

    func comments(of file: AudioFile) throws -> [Comment] { try OuterTags(of: file).comments() }

    func picture(of file: AudioFile) throws -> Picture? {
        var choice = PictureChoice()
        try OuterTags(of: file).offerPictures(to: &choice)
        return choice.picture
    }

    func decoder(of file: AudioFile) throws -> any Decoder {
        let outer = try OuterTags(of: file)
        let stream = try MPEGStream(in: file.source, within: outer.content)
        var loudness = Loudness(comments: try outer.comments())
        let hasGainTags = loudness.trackGain != nil || loudness.albumGain != nil
        if !hasGainTags, let lame = stream.vbrHeader?.loudness {
            loudness.trackGain = lame.trackGain
            loudness.albumGain = lame.albumGain
            loudness.trackPeak = lame.trackPeak
        }
        let decoder = try MPEGDecoder(stream, input: InputCursor(file.source, range: stream.range))
        decoder.loudness = loudness
        return decoder
    }
}
