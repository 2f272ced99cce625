import Codecs
import Model
import Platform

/// Decodes a song and encodes it anew, a piece for each call. Every call may block.
/// Sendable because its owner lends it to one thread at a time.
public final class Transcoder: @unchecked Sendable {
    /// A piece ends when it has this many bytes, or this much sound.
    private static let pieceSize: Int = 32 << 10
    private static let secondsPerPiece: Double = 2

    /// The bytes that it gives in all, if that has been asked for and the song's length is known.
    /// What the sound leaves of them is filled with zeros, which players pass over.
    public let length: Int?
    /// How many bytes come before the next piece.
    public private(set) var position: Int = 0

    private let uri: URI
    private let decoder: any Decoder
    private let encoder: any StreamEncoder
    private var converter: Converter
    /// Nil where the bytes do not map to the song's frames.
    private let bytesPerFrame: Int?
    private let firstFrame: Int
    private let level: Double
    /// Nil if the sound goes on to the end of the file.
    private var secondsLeft: Double?
    private var hasSoundEnded: Bool = false
    private var hasReadSound: Bool = false
    private var samples: [Double] = []

    /// `offset` counts from the start of the song. `level` is the factor for its samples.
    public init(
        _ song: Song, at location: AudioLocation, from offset: TimeSpan, level: Double, to transcoding: Transcoding,
        hasFixedLength: Bool
    ) throws {
        decoder = try AudioReader.openDecoder(at: location, lasting: song.range == .whole ? song.duration : nil) {
            false
        }
        uri = song.uri
        self.level = level
        let source = decoder.format
        let firstFrame = source.frames(seconds: (song.range.start + offset).seconds)
        let rangeEnd = song.range.end.map { source.frames(seconds: $0.seconds) }
        func seconds(until frame: Int) -> Double { source.seconds(frames: max(0, frame - firstFrame)) }
        let duration = [rangeEnd, decoder.frameCount].compactMap(\.self).min().map(seconds)
        if firstFrame > 0 { try decoder.seek(toFrame: firstFrame) }
        self.firstFrame = firstFrame
        secondsLeft = rangeEnd.map(seconds)

        let target = transcoding.format(for: source)
        converter = Converter(to: target, quality: .high)
        encoder = try StreamEncoding(transcoding, hasFixedLength: hasFixedLength).makeEncoder(
            for: target, frameCount: duration.map(target.frames))
        length = hasFixedLength ? duration.map { transcoding.length(ofSeconds: $0, in: source) } : nil
        bytesPerFrame = target.rate == source.rate ? (encoder as? WaveEncoder)?.frameBytes : nil
    }

    /// Leaves out as much before this byte as can be without encoding it. It must come before the first piece.
    public func skip(towards byte: Int) throws {
        guard let bytesPerFrame, byte > WaveEncoder.headerSize else { return }
        let frames = (byte - WaveEncoder.headerSize) / bytesPerFrame
        try decoder.seek(toFrame: firstFrame + frames)
        secondsLeft? -= decoder.format.seconds(frames: frames)
        position = WaveEncoder.headerSize + frames * bytesPerFrame
    }

    /// Nil at the end.
    public func nextPiece() throws -> Bytes? {
        let room = length.map { $0 - position } ?? .max
        guard room > 0, !hasSoundEnded || length != nil else { return nil }
        let piece = hasSoundEnded ? Bytes([UInt8](repeating: 0, count: Self.pieceSize)) : try encodePiece()
        position += min(piece.count, room)
        return piece.count <= room ? piece : piece.first(room)
    }

    private func encodePiece() throws -> Bytes {
        var piece = position == 0 ? encoder.header : Bytes()
        var seconds = 0.0
        while piece.isEmpty || (piece.count < Self.pieceSize && seconds < Self.secondsPerPiece) {
            var converted: [UInt8] = []
            guard let sound = try readSound() else {
                hasSoundEnded = true
                try converter.flush(into: &converted)
                return try piece + encoder.encode(converted) + encoder.finish()
            }
            seconds += sound.format.seconds(frames: sound.samples.count / sound.format.channels)
            try converter.convert(sound, into: &converted)
            piece += try encoder.encode(converted)
        }
        return piece
    }

    /// Nil at the end of the song.
    private func readSound() throws -> ScaledSamples? {
        guard try readSamples() else { return nil }
        let format = decoder.format
        let framesLeft = secondsLeft.map(format.frames) ?? .max
        guard framesLeft > 0 else { return nil }
        let frames = min(samples.count / format.channels, framesLeft)
        secondsLeft? -= format.seconds(frames: frames)
        return ScaledSamples(samples: samples.prefix(frames * format.channels), format: format, replayGain: level)
    }

    /// A damaged file ends where its sound does, as on the speakers. A disk that fails is an error, so that no device
    /// keeps half of a song.
    private func readSamples() throws -> Bool {
        do {
            guard try decoder.read(into: &samples) else { return false }
            hasReadSound = true
            return true
        } catch let error where hasReadSound && !(error is SystemError) {
            Log.warnOnce("a transcode of \(uri) ends early: \(error)")
            return false
        }
    }
}
