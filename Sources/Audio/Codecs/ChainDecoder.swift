import Model
import Platform

/// Plays the parts of a file one after another, each through a decoder of its own. People join recordings with `cat`.
final class ChainDecoder: Decoder {
    /// One of the recordings in a file.
    struct Part {
        let seconds: Double
        let open: () throws -> any Decoder
    }

    /// More parts than this are not looked for.
    static let partLimit: Int = 1000

    /// Frames are counted at the rate of the first part.
    let frameCount: Int?
    private let firstFormat: AudioFormat
    private let parts: [Part]
    private var index: Int = 0
    private var decoder: any Decoder
    private var earlierDamage: String?

    /// There must be a part.
    init(_ parts: [Part]) throws {
        self.parts = parts
        decoder = try parts[0].open()
        firstFormat = decoder.format
        frameCount = firstFormat.frames(seconds: parts.reduce(0) { $0 + $1.seconds })
    }

    var format: AudioFormat { decoder.format }
    var bitrate: Int { decoder.bitrate }
    var loudness: Loudness { decoder.loudness }
    var damage: String? { earlierDamage ?? decoder.damage }

    func read(into samples: inout [Double]) throws -> Bool {
        while index < parts.count - 1 {
            do {
                if try decoder.read(into: &samples) { return true }
            } catch let error as MediaError {
                earlierDamage = damage ?? error.description
            }
            try enterPart(index + 1)
        }
        return try decoder.read(into: &samples)
    }

    func seek(toFrame frame: Int) throws {
        var seconds = firstFormat.seconds(frames: max(0, frame))
        var target = 0
        while target < parts.count - 1, seconds >= parts[target].seconds {
            seconds -= parts[target].seconds
            target += 1
        }
        if target != index { try enterPart(target) }
        try decoder.seek(toFrame: decoder.format.frames(seconds: seconds))
    }

    private func enterPart(_ target: Int) throws {
        earlierDamage = damage
        decoder = try parts[target].open()
        index = target
    }
}
