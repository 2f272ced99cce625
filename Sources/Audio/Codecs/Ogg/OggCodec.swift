import FFmpeg
import Model
import Platform

/// Vorbis, Opus, FLAC and Speex in Ogg. Each is announced by itself, but the content decides which library decodes.
struct OggCodec: Codec {
    static let all: [OggCodec] = [
        DecoderDescription(
            name: "vorbis", suffixes: ["ogg", "oga", "ogv"],
            mimeTypes: ["application/ogg", "application/x-ogg", "audio/ogg", "audio/vorbis", "audio/x-vorbis+ogg"]),
        DecoderDescription(name: "oggflac", suffixes: ["ogg", "oga"], mimeTypes: ["audio/ogg", "audio/x-flac+ogg"]),
        DecoderDescription(name: "opus", suffixes: ["opus", "ogg", "oga"], mimeTypes: ["audio/ogg", "audio/opus"]),
        DecoderDescription(name: "speex", suffixes: ["spx"], mimeTypes: ["audio/speex", "audio/x-speex"]),
    ].map(OggCodec.init)

    let description: DecoderDescription

    func recognises(_ signature: Bytes) -> Bool { signature.hasPrefix(OggPage.magic) }

    func metadata(of file: AudioFile) throws -> SongMetadata {
        let stream = try OggStream(in: file.source, at: file.contentStart)
        let own = try stream.comments()?.tagsAndCueSheet()
        let decoder = try decoder(of: stream, in: file, padding: 0)
        let frameCount = decoder.frameCount
        return SongMetadata(
            tags: try file.tags(completing: own?.tags),
            duration: frameCount.map(decoder.format.duration),
            format: stream.kind == .flac ? try stream.flac().format : decoder.format,
            audioHash: try stream.audioHash(
                frameCount: stream.kind == .flac ? stream.flac().frameCount ?? frameCount : frameCount),
            cueSheet: own?.cueSheet)
    }

    func tags(of file: AudioFile) throws -> Tags {
        try file.tags(completing: OggStream(in: file.source, at: file.contentStart).comments()?.tagsAndCueSheet().tags)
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
        // A garbled header can claim more bytes than are left, which would hide the pages after it.
        try decoder(of: OggStream(in: file.source, at: file.contentStart), in: file, padding: OggPage.sizeLimit)
    }

    /// The libraries of Vorbis and Opus follow a chain of their own kind. Any other is played link by link.
    private func decoder(of stream: OggStream, in file: AudioFile, padding: Int) throws -> any Decoder {
        let content = try OuterTags(of: file).content
        let whole = Result { try decoder(of: stream, in: file, range: content, padding: padding) }
        let followsChains = stream.kind == .vorbis || stream.kind == .opus
        let mayBeChained =
            try followsChains ? (try? whole.get()) == nil : stream.lastPosition(in: file.source, range: content) == nil
        let links = mayBeChained && !file.isRemote ? try Self.links(in: file.source, range: content) : []
        guard links.count > 1 else { return try whole.get() }
        let parts = try links.map { range in
            func open() throws -> any Decoder {
                try decoder(
                    of: OggStream(in: file.source, at: range.lowerBound), in: file, range: range, padding: padding)
            }
            let link = try open()
            return ChainDecoder.Part(seconds: link.format.seconds(frames: link.frameCount ?? 0), open: open)
        }
        return try ChainDecoder(parts)
    }

    private func decoder(of stream: OggStream, in file: AudioFile, range: Range<Int>, padding: Int) throws
        -> any Decoder
    {
        func input() -> InputCursor { InputCursor(file.source, range: range) }
        func comments() throws -> [Comment] { try stream.comments()?.comments() ?? [] }
        switch stream.kind {
        case .vorbis, .opus:
            let padded = InputCursor(file.source, range: range, padding: padding)
            return try OggDecoder(padded, isOpus: stream.kind == .opus, text: file.source.text)
        case .flac:
            let flac = try stream.flac()
            let length = try flac.frameCount ?? stream.lastPosition(in: file.source, range: range)
            let decoder = try FLACDecoder(flac, input: input(), isInOgg: true, frameCount: length)
            decoder.follow(try comments())
            return decoder
        case .speex:
            let demuxer = try Demuxer(input())
            let length = FFmpegLength(seconds: demuxer.durationInSeconds)
            let decoder = try FFmpegDecoder(demuxer, length: length) { try Demuxer(input()) }
            decoder.loudness = Loudness(comments: try comments())
            return decoder
        }
    }

    /// Where each link of a chain is. One begins where a stream starts after a page that starts none.
    private static func links(in source: ByteSource, range: Range<Int>) throws -> [Range<Int>] {
        var starts = [range.lowerBound]
        var offset = range.lowerBound
        var isInOpening = true
        while starts.count < ChainDecoder.partLimit, offset < range.upperBound,
            let page = OggPage(try source.read(at: offset, count: OggStream.pageOpeningSize))
        {
            if page.startsStream, !isInOpening { starts.append(offset) }
            isInOpening = page.startsStream
            offset += page.size
        }
        return zip(starts, starts.dropFirst() + [range.upperBound]).map { $0..<$1 }
    }
}
