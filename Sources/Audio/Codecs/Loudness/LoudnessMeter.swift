import CEbur128
import Model
import Platform

/// Measures one song through libebur128, which is loaded on first need.
/// Safe to share: one thread feeds it and finishes it, and it is only read after that.
public final class LoudnessMeter: @unchecked Sendable {
    private typealias State = UnsafeMutablePointer<ebur128_state>

    /// The library's functions. Safe to share: the table is written only once.
    private struct Library: @unchecked Sendable {
        let call: Ebur128Functions
    }

    private static let library: Library? = {
        var table = Ebur128Functions()
        guard let cause = ebur128_load(&table) else { return Library(call: table) }
        Log.warning("libebur128 is missing, so no loudness is measured: \(String(cString: cause))")
        return nil
    }()

    /// The library's own map of channels ends with those of 5.1.
    private static let mappedChannels: Int = 6
    private static let lowestRate: UInt = 16
    private static let refusal: Failure = Failure(.system, "libebur128 cannot measure it")

    public static var isAvailable: Bool { library != nil }

    private let call: Ebur128Functions
    private var state: State?
    /// Nil until there has been sound.
    private var format: AudioFormat?
    private var peak: Double = 0

    init() throws(Failure) {
        guard let call = Self.library?.call else { throw Self.refusal }
        self.call = call
        let mode = Int32(EBUR128_MODE_I.rawValue | EBUR128_MODE_SAMPLE_PEAK.rawValue)
        state = call.ebur128_init(UInt32(AudioFormat.cd.channels), UInt(AudioFormat.cd.rate), mode)
        guard state != nil else { throw Self.refusal }
    }

    deinit { if state != nil { call.ebur128_destroy(&state) } }

    var hasHeardSound: Bool { format != nil }

    /// The level of some finished songs as one programme. Nil without a song.
    public static func level(of meters: [LoudnessMeter]) -> MeasuredLevel? {
        guard let call = library?.call, let peak = meters.map(\.peak).max() else { return nil }
        var states = meters.map(\.state)
        var lufs = -Double.infinity
        withExtendedLifetime(meters) { _ = call.ebur128_loudness_global_multiple(&states, meters.count, &lufs) }
        return MeasuredLevel(lufs: lufs.isFinite ? lufs : nil, peak: peak)
    }

    func add(_ samples: [Double], frames: Int, in format: AudioFormat) throws(Failure) {
        if format != self.format { try change(to: format) }
        guard call.ebur128_add_frames_double(state, samples, frames) == 0 else { throw Self.refusal }
    }

    /// Frees the buffers for sound, since an album keeps the meters of all its songs. What was measured stays.
    func finish() {
        notePeak()
        _ = call.ebur128_change_parameters(state, 1, Self.lowestRate)
    }

    private func change(to format: AudioFormat) throws(Failure) {
        notePeak()
        let status = call.ebur128_change_parameters(state, UInt32(format.channels), UInt(format.rate))
        guard status == 0 || status == EBUR128_ERROR_NO_CHANGE.rawValue else { throw Self.refusal }
        for channel in stride(from: Self.mappedChannels, to: format.channels, by: 1) {
            _ = call.ebur128_set_channel(state, UInt32(channel), Int32(EBUR128_LEFT_SURROUND.rawValue))
        }
        self.format = format
    }

    private func notePeak() {
        for channel in 0..<(format?.channels ?? 0) {
            var highest = 0.0
            if call.ebur128_sample_peak(state, UInt32(channel), &highest) == 0 { peak = max(peak, highest) }
        }
    }
}
