import FFmpeg
import Model
import Platform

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
            "aac", "aif", "aifc", "aiff", "ape", "asf", "caf", "dff", "dsf", "m4a", "m4b", "mka", "mp4", "mpc", "rf64",
            "tak", "tta", "w64", "wav", "webm", "wma", "wv",
        ],
        mimeTypes: [
            "application/vnd.apple.mpegurl", "audio/aac", "audio/aacp", "audio/aiff", "audio/mp4", "audio/wav",
            "audio/webm", "audio/x-aiff", "audio/x-ape", "audio/x-dff", "audio/x-dsf", "audio/x-m4a",
            "audio/x-matroska", "audio/x-ms-wma", "audio/x-musepack", "audio/x-tta", "audio/x-wav", "audio/x-wavpack",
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
        let frames = try length(of: file, locator, demuxer).seconds.map(format.frames)
        var hash = try locator.audio.map(file.source.sampledHash) ?? packetHash(demuxer)
        hash.add(frames ?? 0)
        return SongMetadata(
            tags: locator.isUnderstood ? try locator.tags() : demuxer.tags,
            duration: frames.map(format.duration), format: format, audioHash: hash.value,
            cueSheet: try locator.comments().first { $0.key.lowercasedASCII == Comment.cueSheetKey }?.value)
    }

    func comments(of file: AudioFile) throws -> [Comment] {
        let locator = try TagLocator(of: file)
        return try locator.isUnderstood ? locator.comments() : Self.demuxer(of: locator).comments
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
        let decoder = try FFmpegDecoder(demuxer, length: length(of: file, locator, demuxer), delay: locator.delay) {
            try Self.demuxer(of: locator)
        }
        decoder.loudness = Loudness(comments: locator.isUnderstood ? try locator.comments() : demuxer.comments)
        return decoder
    }

    private static func demuxer(of locator: TagLocator) throws -> Demuxer {
        do {
            return try Demuxer(InputCursor(locator.source, range: locator.content))
        } catch let error as FFmpegError where error.isAboutContent {
            throw MediaError.damaged("FFmpeg finds no audio in it (\(error))")
        }
    }

    /// The best length that is to be had: from our own reading of the container, from counting, or from FFmpeg.
    private func length(of file: AudioFile, _ locator: TagLocator, _ demuxer: Demuxer) throws -> FFmpegDecoder.Length {
        if let seconds = locator.exactSeconds, seconds < Demuxer.durationLimitInSeconds {
            return FFmpegDecoder.Length(seconds: seconds, isExact: true)
        }
        if let seconds = locator.statedSeconds { return FFmpegDecoder.Length(seconds: seconds) }
        // Raw AAC states no length, so its packets are counted, unless that would take a download.
        let needsCounting = demuxer.isDurationEstimated && locator.outerTags != nil && !file.name.isRemote
        if needsCounting {
            return FFmpegDecoder.Length(seconds: try countSeconds(in: locator) ?? demuxer.durationInSeconds)
        }
        let isExact = demuxer.isLossless && demuxer.hasExactTimestamps && !demuxer.isDurationEstimated
        return FFmpegDecoder.Length(seconds: demuxer.durationInSeconds, isExact: isExact)
    }

    /// The sum of the packets' lengths, if it is plausible.
    private func countSeconds(in locator: TagLocator) throws -> Double? {
        let demuxer = try Self.demuxer(of: locator)
        var seconds = 0.0
        while let packet = try? demuxer.skipPacket() { seconds += packet.seconds }
        let isPlausible = seconds > 0 && seconds < Demuxer.durationLimitInSeconds
        return isPlausible ? seconds : nil
    }

    private func packetHash(_ demuxer: Demuxer) -> StableHash {
        var hash = StableHash()
        for _ in 0..<Self.hashedPackets {
            guard let packet = try? demuxer.skipPacket() else { break }
            hash.add(packet.data)
        }
        return hash
    }
}
