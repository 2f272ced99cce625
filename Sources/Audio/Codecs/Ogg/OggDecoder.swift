import FFmpeg
import Model
import Platform
import Text

/// Decodes Vorbis or Opus, from a file or a broadcast.
final class OggDecoder: Decoder {
    /// For each count of channels, where Vorbis has each channel of WAV.
    private static let channelOrders: [Int: [Int]] = [
        3: [0, 2, 1], 5: [0, 2, 1, 3, 4], 6: [0, 2, 1, 5, 3, 4], 7: [0, 2, 1, 6, 5, 3, 4], 8: [0, 2, 1, 7, 5, 6, 3, 4],
    ]
    /// A length outside this is unknown, or no real one.
    private static let plausibleFrameCounts: Range<Int> = 0..<1 << 48
    /// How many faults in a row are stepped over. Broadcasts and their recordings have holes in the page numbers.
    private static let toleratedFaults: Int = 10_000

    private(set) var format: AudioFormat
    let frameCount: Int?
    private(set) var bitrate: Int = 0
    private(set) var loudness: Loudness
    private(set) var damage: String?

    private let library: any OggLibrary
    private let input: MeteredInput
    private let text: TextDecoder
    private var link: Int32 = 0
    /// Whether `takeStreamTags` has something to tell. A file's first tags are known from the scan.
    private var hasNewTags: Bool
    private var position: Int = 0
    /// The bitrate is measured anew after each second.
    private var framesUntilBitrate: Int = 0

    init(_ input: any ByteInput, isOpus: Bool, text: TextDecoder) throws {
        let input = MeteredInput(input)
        let library: (any OggLibrary)? = isOpus ? OpusLibrary(input) : VorbisLibrary(input)
        try input.rethrowFailure()
        guard let library else { throw MediaError.damaged("its \(isOpus ? "Opus" : "Vorbis") headers are garbled") }
        guard let format = library.format else { throw MediaError.unplayableFormat }
        self.library = library
        self.input = input
        self.text = text
        self.format = format
        frameCount = Self.plausibleFrameCounts.contains(library.frameCount) ? library.frameCount : nil
        loudness = Loudness(comments: library.comments)
        hasNewTags = input.seekableLength == nil
        if let frameCount, let length = input.seekableLength {
            bitrate = format.bitrate(bytes: length, frames: frameCount)
        }
    }

    func read(into samples: inout [Double]) throws -> Bool {
        if let frameCount, position >= frameCount {
            samples.removeAll(keepingCapacity: true)
            return false
        }
        input.allowance.beginStep()
        var link = library.read(into: &samples)
        var faults = 0
        while link == nil, faults < Self.toleratedFaults {
            try input.rethrowFailure()
            damage = damage ?? "an Ogg page is lost or garbled at \(format.clockTime(position))"
            faults += 1
            link = library.read(into: &samples)
        }
        try input.rethrowFailure()
        guard let link else { throw MediaError.damaged("the Ogg audio is garbled at \(format.clockTime(position))") }
        if samples.isEmpty { return false }
        guard let linkFormat = library.format else { throw MediaError.unplayableFormat }
        format = linkFormat
        if link != self.link { enter(link) }
        putInWAVOrder(&samples)
        advance(by: samples.count / format.channels)
        return true
    }

    func seek(toFrame frame: Int) throws {
        guard let frameCount else { throw Failure(.system, "Not seekable") }
        position = frame.clamped(to: 0...frameCount)
        guard position < frameCount else { return }
        input.allowance.beginSeek()
        let hasArrived = library.seek(toFrame: position)
        if hasArrived { return }
        try input.rethrowFailure()
        throw MediaError.failedSeek(to: position, format: format)
    }

    func takeStreamTags() -> Tags? {
        guard hasNewTags else { return nil }
        hasNewTags = false
        return Tags(merging: [Tags(named: library.comments.map { Comment(key: $0.key, value: text.decode($0.value)) })])
    }

    /// Takes note that the next song of a chain has begun.
    private func enter(_ link: Int32) {
        self.link = link
        hasNewTags = true
        loudness = Loudness(comments: library.comments)
    }

    private func advance(by frames: Int) {
        position += frames
        framesUntilBitrate -= frames
        guard framesUntilBitrate <= 0 else { return }
        let measured = library.takeBitrate() / 1000
        if measured > 0 { bitrate = measured }
        framesUntilBitrate = format.rate
    }

    private func putInWAVOrder(_ samples: inout [Double]) {
        guard let order = Self.channelOrders[format.channels] else { return }
        let original = samples
        for index in samples.indices {
            let channel = index % order.count
            let frameStart = index - channel
            samples[index] = original[frameStart + order[channel]]
        }
    }
}
