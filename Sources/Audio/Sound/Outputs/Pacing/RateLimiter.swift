import Model
import Platform

/// Meters out sound in real time to a receiver that cannot give it back. Unlike a `VirtualDeviceClock` it runs on
/// through pauses and seeks, which would otherwise each put the receiver further behind.
struct RateLimiter {
    /// How often to write.
    private let interval: TimeSpan

    private let format: AudioFormat
    /// How far ahead the receiver is kept.
    private let lead: TimeSpan
    private let stopwatch: Stopwatch = Stopwatch()
    /// When the receiver has played all that it was given, by the stopwatch.
    private var end: Double = 0
    private var framesSinceDiscard: Int = 0

    init(format: AudioFormat, lead: TimeSpan, interval: TimeSpan) {
        self.format = format
        self.lead = lead
        self.interval = interval
    }

    var secondsAhead: Double { max(0, end - stopwatch.seconds) }
    var queuedFrames: Int { min(framesSinceDiscard, format.frames(seconds: secondsAhead)) }

    /// The start of `bytes` that is due. A few frames are not, or the writer would never sleep.
    func due(of bytes: ArraySlice<UInt8>) -> ArraySlice<UInt8> {
        let roomSeconds = lead.seconds - secondsAhead
        let isWorthWriting = roomSeconds >= interval.seconds / 4
        return bytes.prefix(isWorthWriting ? format.frames(seconds: roomSeconds) * format.frameBytes : 0)
    }

    mutating func noteSent(bytes count: Int) {
        let frames = count / format.frameBytes
        end = max(end, stopwatch.seconds) + format.seconds(frames: frames)
        framesSinceDiscard += frames
    }

    /// Stops counting what was sent as queued. The receiver still has to play it.
    mutating func discard() { framesSinceDiscard = 0 }
}
