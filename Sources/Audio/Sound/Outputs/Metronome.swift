import Model
import Platform

/// Meters out sound in real time to a receiver that cannot give it back. Unlike a `Pacer` it runs on through
/// pauses and seeks, which would otherwise each put the receiver further behind.
struct Metronome {
    /// How often to write.
    let beat: Double

    private let format: AudioFormat
    private let lead: Double
    /// When the receiver has played all that it was given.
    private var end: Double = 0
    private var framesSinceCut: Int = 0

    /// The receiver is kept `lead` seconds ahead.
    init(format: AudioFormat, lead: Double, beat: Double) { (self.format, self.lead, self.beat) = (format, lead, beat) }

    var secondsAhead: Double { max(0, end - Time.monotonic) }
    var queuedFrames: Int { min(framesSinceCut, format.frames(seconds: secondsAhead)) }

    /// The start of `bytes` that is due. A few frames are not, or the writer would never sleep.
    func due(of bytes: ArraySlice<UInt8>) -> ArraySlice<UInt8> {
        let room = lead - secondsAhead
        return bytes.prefix(room < beat / 4 ? 0 : format.frames(seconds: room) * format.frameBytes)
    }

    mutating func noteSent(bytes count: Int) {
        end = max(end, Time.monotonic) + format.seconds(frames: count / format.frameBytes)
        framesSinceCut += count / format.frameBytes
    }

    mutating func cut() { framesSinceCut = 0 }
}
