import FFmpeg
import Model
import Platform

protocol StreamEncoder {
    var header: Bytes { get }
    func encode(_ samples: [UInt8]) throws -> Bytes
    func finish() throws -> Bytes
}

extension Encoder: StreamEncoder {}

/// The `encoder` of an `httpd` output, with its options.
struct StreamEncoding: Sendable {
    private enum Kind: String { case lame, opus, vorbis, flac, wave }

    private static let mp3Rates: [Int] = [8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000]

    private let kind: Kind
    /// Nil for WAV, which needs no FFmpeg.
    private let recipe: Encoder.EncoderSettings?

    init(options: inout OutputOptions) throws {
        let name = options.text("encoder") ?? "vorbis"
        guard let kind = name == "shine" ? .lame : Kind(rawValue: name.text) else {
            throw Failure(.argument, "encoder must be lame, opus, vorbis, flac or wave, not \"\(name)\"")
        }
        self.kind = kind
        switch kind {
        case .lame: recipe = try Self.lossy("libmp3lame", in: "mp3", qualities: 0...9, usual: 2, &options)
        case .vorbis: recipe = try Self.lossy("libvorbis", in: "ogg", qualities: -1...10, usual: 3, &options)
        case .opus: recipe = try Self.opus(&options)
        case .flac:
            let level = try options.integer("compression", in: 0...8) ?? 5
            let container = try options.flag("oggflac") == true ? "ogg" : "flac"
            recipe = Encoder.EncoderSettings(
                codec: "flac", container: container, options: ["compression_level": "\(level)"])
        case .wave: recipe = nil
        }
    }

    private static func lossy(
        _ codec: String, in container: String, qualities: ClosedRange<Double>, usual: Double,
        _ options: inout OutputOptions
    ) throws -> Encoder.EncoderSettings {
        var recipe = Encoder.EncoderSettings(codec: codec, container: container, options: [:])
        let quality = try options.number("quality", in: qualities)
        if let bitrate = try options.integer("bitrate", in: 8...500) {
            guard quality == nil else { throw Failure(.argument, "give quality or bitrate, not both") }
            recipe.options["b"] = "\(bitrate * 1000)"
        } else {
            recipe.setQuality(quality ?? usual)
        }
        return recipe
    }

    private static func opus(_ options: inout OutputOptions) throws -> Encoder.EncoderSettings {
        var settings: [String: String] = [:]
        if let word = options.word("bitrate", among: ["auto", "max"]) {
            settings["b"] = word == "max" ? "512000" : nil
        } else {
            settings["b"] = try options.integer("bitrate", in: 500...512_000).map(String.init)
        }
        settings["compression_level"] = try options.integer("complexity", in: 0...10).map(String.init)
        settings["packet_loss"] = try options.integer("packet_loss", in: 0...100).map(String.init)
        settings["vbr"] =
            try options.word("vbr", among: ["constrained"])?.text ?? options.flag("vbr").map { $0 ? "on" : "off" }
        if options.word("signal", among: ["auto", "music", "voice"]) == "voice" { settings["application"] = "voip" }
        return Encoder.EncoderSettings(codec: "libopus", container: "ogg", options: settings)
    }

    var mediaType: Bytes {
        switch recipe?.container {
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
            if format.sample == .float || (kind == .flac && format.sample == .int32) { format.sample = .int24 }
            while format.rate > 384_000 { format.rate /= 2 }
        case .opus:
            // FFmpeg refuses the higher bitrates for a single channel.
            (format.rate, format.sample, format.channels) = (48000, .float, 2)
        case .lame, .vorbis:
            (format.sample, format.channels) = (.float, min(format.channels, 2))
            if !Self.mp3Rates.contains(format.rate) { format.rate = format.rate % 11025 == 0 ? 44100 : 48000 }
        }
        return format
    }

    func makeEncoder(for format: AudioFormat) throws -> any StreamEncoder {
        guard let recipe else { return WaveEncoder(format: format) }
        do {
            return try Encoder(recipe, format: format)
        } catch {
            throw Failure(.system, "the \(kind) encoder cannot start for \(format): \(error)")
        }
    }
}

private struct WaveEncoder: StreamEncoder {
    let header: Bytes
    private let layout: FrameLayout

    init(format: AudioFormat) {
        layout = FrameLayout(format, packs24Bits: true)
        let (unknownLength, integerPCM) = (0xFFFF_FFFF, 1)
        var header: Bytes = "RIFF"
        header.append(littleEndian: unknownLength, width: 4)
        header += "WAVEfmt "
        let fields = [
            (16, 4), (integerPCM, 2), (format.channels, 2), (format.rate, 4), (format.rate * layout.frameBytes, 4),
            (layout.frameBytes, 2), (format.sample.bits ?? 0, 2),
        ]
        for (value, width) in fields { header.append(littleEndian: value, width: width) }
        header += "data"
        header.append(littleEndian: unknownLength, width: 4)
        self.header = header
    }

    func encode(_ samples: [UInt8]) -> Bytes { Bytes(layout.apply(to: samples[...])) }
    func finish() -> Bytes { Bytes() }
}
