import FFmpeg
import Model
import Platform

/// What libvorbisfile and libopusfile have in common. A file or broadcast is a chain of links, one for each song.
protocol OggLibrary: AnyObject {
    /// Of the current link.
    var format: AudioFormat? { get }
    var comments: [Comment] { get }
    /// Of the whole chain. Negative if unknown.
    var frameCount: Int { get }
    /// In bit/s, since the last call. Not positive if unknown.
    func takeBitrate() -> Int

    /// Gives interleaved samples in Vorbis's order of channels, and none at the end. Nil after a fault.
    func read(into samples: inout [Double]) -> (link: Int32, format: AudioFormat?)?
    func seek(toFrame frame: Int) -> Bool
}

/// Decodes Vorbis or Opus, from a file or a broadcast.
final class OggDecoder: Decoder {
    /// For each count of channels, where Vorbis has each channel of WAV.
    private static let channelOrders: [Int: [Int]] = [
        3: [0, 2, 1], 5: [0, 2, 1, 3, 4], 6: [0, 2, 1, 5, 3, 4], 7: [0, 2, 1, 6, 5, 3, 4], 8: [0, 2, 1, 7, 5, 6, 3, 4],
    ]

    private(set) var format: AudioFormat
    let frameCount: Int?
    private(set) var bitrate: Int = 0
    private(set) var loudness: Loudness

    private let library: any OggLibrary
    private let input: any ByteInput
    private var link: Int32 = 0
    /// A file's first tags are known from the scan.
    private var hasNewTags: Bool
    private var position: Int = 0
    private var framesUntilBitrate: Int = 0

    init(_ input: any ByteInput, isOpus: Bool) throws {
        let library: (any OggLibrary)? = isOpus ? OpusLibrary(input) : VorbisLibrary(input)
        try input.rethrowFailure()
        guard let library else { throw MediaError.damaged("its \(isOpus ? "Opus" : "Vorbis") headers are garbled") }
        guard let format = library.format else { throw MediaError.unsupported("this sample rate or channel count") }
        (self.library, self.input, self.format) = (library, input, format)
        frameCount = (0..<1 << 48).contains(library.frameCount) ? library.frameCount : nil
        (loudness, hasNewTags) = (Loudness(comments: library.comments), input.seekableLength == nil)
        if let frameCount, let length = input.seekableLength {
            bitrate = format.bitrate(bytes: length, frames: frameCount)
        }
    }

    func read(into samples: inout [Double]) throws -> Bool {
        guard position < frameCount ?? .max else {
            samples.removeAll(keepingCapacity: true)
            return false
        }
        let result = library.read(into: &samples)
        try input.rethrowFailure()
        guard let result else { throw MediaError.damaged("the Ogg audio is garbled at \(format.clockTime(position))") }
        if samples.isEmpty { return false }
        guard let next = result.format else { throw MediaError.unsupported("this sample rate or channel count") }
        if result.link != link {
            (link, hasNewTags, loudness) = (result.link, true, Loudness(comments: library.comments))
        }
        format = next
        putInWAVOrder(&samples)
        position += samples.count / format.channels
        framesUntilBitrate -= samples.count / format.channels
        if framesUntilBitrate <= 0 {
            let measured = library.takeBitrate() / 1000
            (bitrate, framesUntilBitrate) = (measured > 0 ? measured : bitrate, format.rate)
        }
        return true
    }

    func seek(toFrame frame: Int) throws {
        guard let frameCount else { throw Failure(.system, "Not seekable") }
        position = frame.clamped(to: 0...frameCount)
        guard position < frameCount, !library.seek(toFrame: position) else { return }
        try input.rethrowFailure()
        throw MediaError.damaged("it has no audio at \(format.clockTime(position))")
    }

    func takeStreamTags() -> Tags? {
        guard hasNewTags else { return nil }
        hasNewTags = false
        return Tags(named: library.comments)
    }

    private func putInWAVOrder(_ samples: inout [Double]) {
        guard let order = Self.channelOrders[format.channels] else { return }
        let original = samples
        for index in samples.indices {
            samples[index] = original[index - index % order.count + order[index % order.count]]
        }
    }
}
