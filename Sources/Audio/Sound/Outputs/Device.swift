import Model
import Platform

/// An open way out for sound, which closes when it is released. One thread uses it, and no call may wait.
protocol Device: AnyObject {
    /// What it takes. For DSD, the samples are words of bits.
    var format: AudioFormat { get }
    var handover: Handover { get }
    /// The frames that were written and are not yet heard.
    var queuedFrames: Int { get }
    /// Whether the queued frames are being played.
    var isRunning: Bool { get }
    /// When to try again after a short write or an unfinished drain. Nil if the device rings the wake signal.
    var retryInterval: TimeSpan? { get }
    /// How much it would like in the next write, if each write costs a wake-up.
    var batchBytes: Int { get }
    /// How often it has run out of sound that was to go on.
    var underrunCount: Int { get }
    /// How long before it is heard the last sound must be on its way.
    var leadTime: TimeSpan { get }
    /// Whether it is kept after a stop.
    var staysOpen: Bool { get }

    /// False while it is still opening.
    func isReady() throws -> Bool
    /// Returns how many bytes it took, which are whole frames.
    func write(_ bytes: ArraySlice<UInt8>) throws -> Int
    /// Plays all that is queued, and is called until it returns true. A write or a discard calls it off.
    func drain() throws -> Bool
    /// Is called while nothing plays. Returns when to call it again, or nil if there is no need.
    func idle() throws -> TimeSpan?
    func discard()
    func setPaused(_ paused: Bool)
    func setVolume(_ percent: Int)
    func setTags(_ tags: Tags)
}

extension Device {
    var handover: Handover { Handover(format: format) }
    var leadTime: TimeSpan { .zero }
    var batchBytes: Int { 0 }
    var underrunCount: Int { 0 }
    var staysOpen: Bool { false }

    func isReady() -> Bool { true }
    func idle() -> TimeSpan? { nil }
    func setVolume(_ percent: Int) {}
    func setTags(_ tags: Tags) {}
}
