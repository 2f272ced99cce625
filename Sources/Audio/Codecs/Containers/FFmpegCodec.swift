import FFmpeg
import Model
import Platform

/// Every format that has no library of its own here.
struct FFmpegCodec: Codec {
    private static let signatures: [Bytes] = [
        "RIFF", "RF64", "BW64", "riff", "FORM", "FRM8", "DSD ", "caff", "wvpk", "MAC ", "MP+", "MPCK", "TTA1", "tBaK",
        Container.asfMagic, Container.matroskaMagic,
    ]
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
            "audio/x-matroska",
            "audio/x-ms-wma", "audio/x-musepack", "audio/x-tta", "audio/x-wav", "audio/x-wavpack",
        ])

    func recognises(_ signature: Bytes) -> Bool {
        let isADTS = signature.bigEndian(at: 0, width: 2) & 0xFFF6 == 0xFFF0
        return isADTS || signature.matches("ftyp", at: 4) || Self.signatures.contains(where: signature.hasPrefix)
    }

    func metadata(of file: AudioFile) throws -> SongMetadata {
        let container = try Container(of: file)
        let demuxer = try Self.open(container)
        guard let format = demuxer.format else { throw MediaError.unsupported("the audio in this file") }
        let frames = try length(of: file, container, demuxer).seconds.map(format.frames)
        var hash = try container.audio.map(file.source.fingerprint) ?? packetHash(demuxer)
        hash.add(frames ?? 0)
        return SongMetadata(
            tags: container.audio == nil ? demuxer.tags : try container.tags(),
            duration: frames.map(format.duration),
            format: format, audioHash: hash.value,
            cueSheet: try container.comments().first { $0.key.lowercasedASCII == "cuesheet" }?.value)
    }

    func comments(of file: AudioFile) throws -> [Comment] {
        let container = try Container(of: file)
        return try container.audio == nil ? Self.open(container).comments : container.comments()
    }

    func picture(of file: AudioFile) throws -> Picture? {
        let container = try Container(of: file)
        var choice = PictureChoice()
        try container.offerPictures(to: &choice)
        if container.audio == nil { try Self.open(container).offerPictures(to: &choice) }
        return choice.picture
    }

    func decoder(of file: AudioFile) throws -> any Decoder {
        let container = try Container(of: file)
        let demuxer = try Self.open(container)
        let (seconds, isExact) = try length(of: file, container, demuxer)
        let decoder = try FFmpegDecoder(demuxer, duration: seconds, isExact: isExact, delay: container.delay) {
            try Self.open(container)
        }
        decoder.loudness = Loudness(comments: container.audio == nil ? demuxer.comments : try container.comments())
        return decoder
    }

    private static func open(_ container: Container) throws -> Demuxer {
        do {
            return try Demuxer(InputCursor(container.source, range: container.content))
        } catch let error as FFmpegError where error.isAboutContent {
            throw MediaError.damaged("FFmpeg finds no audio in it (\(error))")
        }
    }

    private func length(of file: AudioFile, _ container: Container, _ demuxer: Demuxer) throws -> (
        seconds: Double?, isExact: Bool
    ) {
        if let seconds = container.exactDuration, seconds < 1e8 { return (seconds, true) }
        if let seconds = container.statedDuration { return (seconds, false) }
        // Raw AAC states no length, so its packets are counted, unless that would take a download.
        guard demuxer.isDurationEstimated, container.outer != nil, file.name.urlScheme == nil else {
            return (demuxer.duration, demuxer.isLossless && demuxer.countsFrames && !demuxer.isDurationEstimated)
        }
        let counter = try Self.open(container)
        var seconds = 0.0
        while let packet = try? counter.skipPacket() { seconds += packet.seconds }
        return (seconds > 0 && seconds < 1e8 ? seconds : demuxer.duration, false)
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
