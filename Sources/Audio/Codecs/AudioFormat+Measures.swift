import Model
import Platform

/// A kbit/s in bytes a second.
let bytesPerKilobit: Int = 125

/// What a number of frames comes to in a format.
extension AudioFormat {
    /// The duration in whole milliseconds, rounded down as MPD does.
    func duration(frames: Int) -> TimeSpan { .milliseconds(frames * 1000 / rate) }

    /// The bitrate in kbit/s.
    func bitrate(bytes: Int, frames: Int) -> Int {
        Int(saturating: Double(bytes) / Double(bytesPerKilobit) / seconds(frames: max(1, frames)))
    }

    /// The time of a frame for messages, such as `3:07.250`.
    func clockTime(_ frame: Int) -> String {
        func padded(_ number: Int, to width: Int) -> String {
            String(repeating: "0", count: max(0, width - String(number).count)) + String(number)
        }
        let time = duration(frames: frame)
        let minutes = time.wholeSeconds / 60
        return "\(minutes):\(padded(time.wholeSeconds % 60, to: 2)).\(padded(time.milliseconds % 1000, to: 3))"
    }
}
