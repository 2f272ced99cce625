import FFmpeg
import Model
import Platform

/// Turns samples into an endless stream. Each piece that it returns ends where a listener may join.
protocol StreamEncoder {
    /// What every listener must get first.
    var header: Bytes { get }
    func encode(_ samples: [UInt8]) throws -> Bytes
    /// Ends the stream with all that is held back.
    func finish() throws -> Bytes
}

extension Encoder: StreamEncoder {}

/// A choice of codec with its options, from which encoders are made. It knows nothing of where the stream goes.
struct StreamEncoding: Sendable {
    /// The `encoder` option.
    private enum Kind: String { case lame, opus, vorbis, flac, wave }

    /// The rates that MP3 has. Vorbis is kept to them too.
    private static let mp3Rates: [Int] = [8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000]
    private static let highestLosslessRate: Int = 384_000
    private static let opusRate: Int = 48000
    /// In bit/s.
    private static let opusBitrates: ClosedRange<Int> = 500...512_000
    /// The bitrates of MP3 and Vorbis, in kbit/s.
    private static let lossyBitrates: ClosedRange<Int> = 8...500

    private let kind: Kind
    /// Nil for WAV, which needs no FFmpeg.
    private let settings: EncoderSettings?

    init(options: inout OutputOptions) throws {
        let name = options.text("encoder") ?? "vorbis"
        guard let kind = name == "shine" ? .lame : Kind(rawValue: name.text) else {
            throw Failure(.argument, "encoder must be lame, opus, vorbis, flac or wave, not \"\(name)\"")
        }
        self.kind = kind
        switch kind {
        case .lame: settings = try Self.lossy("libmp3lame", in: "mp3", qualities: 0...9, defaultQuality: 2, &options)
        case .vorbis: settings = try Self.lossy("libvorbis", in: "ogg", qualities: -1...10, defaultQuality: 3, &options)
        case .opus: settings = try Self.opus(&options)
        case .flac: settings = try Self.flac(&options)
        case .wave: settings = nil
        }
    }

    var name: String { kind.rawValue }
    var isLossy: Bool { kind != .flac && kind != .wave }

    /// With `hasFixedLength`, the bitrate is constant. The same song always gives the same bytes.
    init(_ transcoding: Transcoding, hasFixedLength: Bool) {
        switch transcoding {
        case .wave:
            kind = .wave
            settings = nil
        case .mp3(let kilobits):
            kind = .lame
            settings = EncoderSettings(codec: "libmp3lame", container: "mp3", options: ["b": "\(kilobits)k"])
        case .opus(let kilobits):
            let options = ["b": "\(kilobits)k", "vbr": hasFixedLength ? "off" : "constrained"]
            var opus = EncoderSettings(codec: "libopus", container: "ogg", options: options)
            // This leaves pages at their usual second, and the serial number at zero.
            opus.containerOptions = ["fflags": "+bitexact"]
            kind = .opus
            settings = opus
        }
    }

    // MARK: From the options to FFmpeg's settings

    private static func lossy(
        _ codec: String, in container: String, qualities: ClosedRange<Double>, defaultQuality: Double,
        _ options: inout OutputOptions
    ) throws -> EncoderSettings {
        var settings = EncoderSettings(codec: codec, container: container, options: [:])
        let quality = try options.number("quality", in: qualities)
        let kilobits = try options.integer("bitrate", in: lossyBitrates)
        if let kilobits {
            guard quality == nil else { throw Failure(.argument, "give quality or bitrate, not both") }
            settings.options["b"] = "\(kilobits * 1000)"
        } else {
            settings.setQuality(quality ?? defaultQuality)
        }
        return settings
    }

    private static func opus(_ options: inout OutputOptions) throws -> EncoderSettings {
        var values: [String: String] = [:]
        values["b"] = try opusBitrate(&options).map(String.init)
        values["compression_level"] = try options.integer("complexity", in: 0...10).map(String.init)
        values["packet_loss"] = try options.integer("packet_loss", in: 0...100).map(String.init)
        let constrained = options.word("vbr", among: ["constrained"])
        values["vbr"] = try constrained?.text ?? options.flag("vbr").map { $0 ? "on" : "off" }
        let signal = options.word("signal", among: ["auto", "music", "voice"])
        if signal == "voice" { values["application"] = "voip" }
        return EncoderSettings(codec: "libopus", container: "ogg", options: values)
    }

    /// Nil leaves the choice to the codec.
    private static func opusBitrate(_ options: inout OutputOptions) throws -> Int? {
        let word = options.word("bitrate", among: ["auto", "max"])
        guard let word else { return try options.integer("bitrate", in: opusBitrates) }
        return word == "max" ? opusBitrates.upperBound : nil
    }

    private static func flac(_ options: inout OutputOptions) throws -> EncoderSettings {
        let level = try options.integer("compression", in: 0...8) ?? 5
        let isOgg = try options.flag("oggflac") ?? false
        return EncoderSettings(
            codec: "flac", container: isOgg ? "ogg" : "flac", options: ["compression_level": "\(level)"])
    }

    // MARK: The stream

    var mediaType: Bytes {
        switch settings?.container {
        case nil: "audio/wav"
        case "mp3": "audio/mpeg"
        case "flac": "audio/flac"
        default: "audio/ogg"
        }
    }

    /// The nearest format that the codec takes.
    func format(near wanted: AudioFormat) -> AudioFormat {
        var format = wanted
        switch kind {
        case .wave, .flac:
            if format.sample == .int8 { format.sample = .int16 }
            let isTooWide = format.sample == .float || (kind == .flac && format.sample == .int32)
            if isTooWide { format.sample = .int24 }
            while format.rate > Self.highestLosslessRate { format.rate /= 2 }
        case .opus:
            format.rate = Self.opusRate
            format.sample = .float
            // FFmpeg refuses the higher bitrates for a single channel.
            format.channels = 2
        case .lame, .vorbis:
            format.sample = .float
            format.channels = min(format.channels, 2)
            let isRelatedToCDRate = format.rate.isMultiple(of: 11025)
            if !Self.mp3Rates.contains(format.rate) { format.rate = isRelatedToCDRate ? 44100 : 48000 }
        }
        return format
    }

    func makeEncoder(for format: AudioFormat, frameCount: Int? = nil) throws -> any StreamEncoder {
        guard let settings else { return WaveEncoder(format: format, frameCount: frameCount) }
        do {
            return try Encoder(settings, format: format)
        } catch {
            throw Failure(.system, "the \(kind) encoder cannot start for \(format): \(error)")
        }
    }
}
