import Model
import Platform

/// Plays one track, and then the next without a gap, to any number of outputs. No call blocks.
///
/// Each track has a `DecoderThread` and each output an `OutputThread`. They meet only in the `Timeline`.
public final class Engine: Sendable {
    /// What the engine tells the player.
    public enum Event: Equatable, Sendable {
        /// The format and duration of the current track are known.
        case opened(token: TrackToken)
        /// What is heard of a stream or a chained file has new tags. They are completed by the track's own.
        case retagged(token: TrackToken, tags: Tags)
        /// The track given to `setNext` is heard, or begins to fade in. Its place is empty again.
        case advanced(from: TrackToken, to: TrackToken)
        /// There was no next track, and every sample has been played. The engine is stopped.
        case ended(token: TrackToken)
        /// The current track cannot be read further, and what it gave has been played. The engine is stopped.
        case failed(token: TrackToken, message: String)
        /// No output works. The position is frozen, and they are tried every second unless paused.
        case outputsLost(message: String)
        case outputsRestored
    }

    /// The track that is being heard, and how far it has come.
    public struct Progress: Sendable {
        let token: TrackToken
        /// The time heard, from the start of the track's range.
        public internal(set) var elapsed: TimeSpan
        public let duration: TimeSpan?
        public let format: AudioFormat?
        /// In kbit/s.
        public let bitrate: Int
    }

    /// A later start is past the end of any song, and is cut to this so that no count of frames overflows.
    private static let latestStart: TimeSpan = .seconds(100_000_000)

    private let settings: SoundSettings
    private let timeline: SharedTimeline

    /// `report` is called from any thread, in order and never twice at once. It must not block.
    public init(settings: SoundSettings = SoundSettings(), report: @escaping @Sendable (Event) -> Void) {
        self.settings = settings
        timeline = SharedTimeline(Timeline(settings: settings), report: report)
    }

    deinit { shutDown() }

    /// Nil while stopped.
    public var progress: Progress? { timeline.progress }

    /// How far into a track the listener has come, also for one that has just ended.
    public func position(inTrack token: TrackToken) -> TimeSpan? { timeline.position(inTrack: token) }

    public func setOutputs(_ enabled: [Output]) {
        let newCursors = timeline.change { $0.setOutputs(enabled.filter(\.playsSound)) }
        for cursor in newCursors { startOutputThread(for: cursor) }
    }

    /// Takes the options for ReplayGain, crossfade and MixRamp.
    public func setOptions(_ options: PlaybackOptions) { timeline.change { $0.setOptions(options) } }

    /// Turns down all outputs, from one to zero, and leaves their volumes alone.
    public func setFadeLevel(_ level: Double) { timeline.change { $0.gainPolicy.fadeLevel = level } }

    /// Cuts what is sounding, forgets the next track, and starts at the sample nearest to `start`.
    /// This is also the way to seek.
    public func play(_ track: Track, from start: TimeSpan, paused: Bool) {
        let startSeconds = start.clamped(to: .zero...Self.latestStart).seconds
        let buffer = timeline.change { $0.play(track, from: startSeconds, paused: paused) }
        startDecoderThread(for: buffer)
    }

    /// The next track may be given again with the same token, which has no effect once it has begun.
    public func setNext(_ track: Track?) {
        let buffer = timeline.change { $0.setNext(track) }
        if let buffer { startDecoderThread(for: buffer) }
    }

    public func setPaused(_ paused: Bool) { timeline.change { $0.setPaused(paused) } }

    public func stop() { timeline.change { $0.stop() } }

    /// Stops, and lets every thread close its file or device and end.
    public func shutDown() {
        stop()
        setOutputs([])
    }

    private func startOutputThread(for cursor: OutputCursor) {
        let hasStarted = Thread.start(named: "output") { [settings, timeline] in
            OutputThread(cursor: cursor, settings: settings, timeline: timeline).run()
        }
        guard !hasStarted else { return }
        timeline.change { $0.fail(cursor.id, because: "no thread is left for \"\(cursor.output.name)\"") }
    }

    private func startDecoderThread(for buffer: TrackBuffer) {
        let decoder = DecoderThread(filling: buffer, in: timeline)
        let hasStarted = Thread.start(named: "decoder", decoder.run)
        if !hasStarted { decoder.finish(failure: "no thread is left to decode it") }
    }
}
