import FFmpeg
import Model
import Platform
import Text

/// Every format that has no library of its own here.
struct FFmpegCodec: Codec {
    /// What files start with, apart from MP4 and raw AAC.
    private static let signatures: [Bytes] = [
        "RIFF", "RF64", "BW64", "riff", "FORM", "FRM8", "DSD ", "caff", "wvpk", "MAC ", "MP+", "MPCK", "TTA1", "tBaK",
        TagLocator.asfMagic, TagLocator.matroskaMagic,
    ]
    /// How many packets are hashed of a container that only FFmpeg can read. Stored audio hashes depend on it.
    private static let hashedPackets: Int = 200

    let description: DecoderDescription = DecoderDescription(
        name: "ffmpeg",
        suffixes: [
            "3g2", "3gp", "aa3", "aac", "ac3", "adts", "aif", "aifc", "aiff", "amr", "aob", "ape", "asf", "au", "avi",
            "awb", "bwf", "caf", "dff", "dsf", "dts", "dtshd", "eac3", "ec3", "flv", "m2ts", "m4a", "m4b", "m4r", "m4v",
            "mka", "mkv", "mlp", "mov", "mp+", "mp4", "mpc", "mpeg", "mpg", "mpp", "oma", "omg", "ra", "rf64", "rm",
            "shn", "snd", "tak", "thd", "truehd", "ts", "tta", "vob", "voc", "vqf", "w64", "wav", "weba", "webm", "wma",
            "wmv", "wv",
        ],
        mimeTypes: [
            "application/vnd.apple.mpegurl", "audio/aac", "audio/aacp", "audio/ac3", "audio/aiff", "audio/amr",
            "audio/basic", "audio/eac3", "audio/mp4", "audio/vnd.dts", "audio/wav", "audio/webm", "audio/x-aiff",
            "audio/x-ape", "audio/x-dff", "audio/x-dsf", "audio/x-m4a", "audio/x-matroska", "audio/x-ms-wma",
            "audio/x-musepack", "audio/x-tta", "audio/x-wav", "audio/x-wavpack",
        ])

    func recognises(_ signature: Bytes) -> Bool {
        // A packet of raw AAC starts like one of MPEG audio, with a layer of zero.
        let start = signature.bigEndian(at: 0, width: 2)
        let isRawAAC = start.bits(4...15) == 0xFFF && start.bits(1...2) == 0
        return isRawAAC || MP4Box.startsFile(signature) || Self.signatures.contains(where: signature.hasPrefix)
    }

    func metadata(of file: AudioFile) throws -> SongMetadata {
        let locator = try TagLocator(of: file)
        let demuxer = try Self.demuxer(of: locator)
        guard let format = demuxer.format else { throw MediaError.unsupported("the audio in this file") }
        let length = try FFmpegLength(of: file, locator, demuxer) { try Self.demuxer(of: locator) }
        var hash = try locator.audio.map(file.source.sampledHash) ?? packetHash(demuxer)
        hash.add(length.hashedSeconds.map(format.frames) ?? 0)
        let frames = length.seconds.map(format.frames)
        return SongMetadata(
            tags: try tags(in: locator) { demuxer },
            duration: frames.map(format.duration), format: format, audioHash: hash.value,
            cueSheet: try locator.comments().first { $0.key.lowercasedASCII == Comment.cueSheetKey }?.value)
    }

    func tags(of file: AudioFile) throws -> Tags {
        let locator = try TagLocator(of: file)
        return try tags(in: locator) { try Self.demuxer(of: locator) }
    }

    func comments(of file: AudioFile) throws -> [Comment] {
        let locator = try TagLocator(of: file)
        return try locator.isUnderstood
            ? locator.comments() : Self.demuxer(of: locator).comments(text: file.source.text)
    }

    func framedLyrics(of file: AudioFile) throws -> [Lyrics] {
        let locator = try TagLocator(of: file)
        return try (locator.id3 + (locator.outerTags?.id3v2 ?? [])).flatMap { try $0.lyrics { nil } }
    }

    func picture(of file: AudioFile) throws -> Picture? {
        let locator = try TagLocator(of: file)
        var choice = PictureChoice()
        try locator.offerPictures(to: &choice)
        if !locator.isUnderstood { try Self.demuxer(of: locator).offerPictures(to: &choice) }
        return choice.picture
    }

    func decoder(of file: AudioFile) throws -> any Decoder {
        let locator = try TagLocator(of: file)
        let demuxer = try Self.demuxer(of: locator)
        let length = try FFmpegLength(of: file, locator, demuxer) { try Self.demuxer(of: locator) }
        let decoder = try FFmpegDecoder(demuxer, length: length, delay: locator.delay) { try Self.demuxer(of: locator) }
        decoder.loudness =
            locator.isUnderstood ? try locator.loudness() : Loudness(comments: demuxer.comments(text: file.source.text))
        return decoder
    }

    private func tags(in locator: TagLocator, demuxer: () throws -> Demuxer) throws -> Tags {
        let tags = locator.isUnderstood ? try locator.tags() : Tags()
        // What is taken for bare audio may be a container that only FFmpeg knows.
        let mayHaveOthers = !locator.isUnderstood || (tags.isEmpty && locator.outerTags != nil)
        return mayHaveOthers ? try demuxer().tags(text: locator.source.text) : tags
    }

    private static func demuxer(of locator: TagLocator) throws -> Demuxer {
        do {
            return try Demuxer(InputCursor(locator.source, range: locator.content))
        } catch let error as FFmpegError where error.isAboutContent {
            throw MediaError.damaged("FFmpeg finds no audio in it (\(error))")
        }
    }

    private func packetHash(_ demuxer: Demuxer) -> StableHash {
        var hash = StableHash()
        for _ in 0..<Self.hashedPackets {
            guard let packet = try? demuxer.skipPacket() else { break }
            hash.add(packet)
        }
        return hash
    }
}
