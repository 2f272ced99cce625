import Model
import Platform

/// Names a track in the engine's events.
public struct TrackToken: Hashable, ExpressibleByIntegerLiteral, Sendable {
    private let number: Int

    public init(integerLiteral number: Int) { self.number = number }

    public var next: TrackToken { TrackToken(integerLiteral: number + 1) }
}

/// A song, or a part of one, to be played.
public struct Track: Sendable {
    let token: TrackToken
    let range: TimeRange
    let tags: Tags
    let isRemote: Bool
    let locate: @Sendable () throws -> AudioLocation

    /// `token` names the track in events. `locate` gives its path, and may block.
    public init(
        token: TrackToken, range: TimeRange, tags: Tags, isRemote: Bool = false,
        locate: @escaping @Sendable () throws -> AudioLocation
    ) {
        (self.token, self.range, self.tags, self.isRemote, self.locate) = (token, range, tags, isRemote, locate)
    }
}

/// Plays one track, and then the next without a gap, to any number of outputs. No call blocks.
///
/// Each track has a `Decoding` thread and each output a `Playout` thread. They meet only in the `Timeline`.
public final class Engine: Sendable {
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

    public struct Progress: Sendable {
        public let token: TrackToken
        /// The seconds heard, from the start of the track's range.
        public let elapsed: Double
        public let duration: Double?
        public let format: AudioFormat?
        /// In kbit/s.
        public let bitrate: Int
    }

    private let settings: SoundSettings
    private let timeline: SharedTimeline

    /// `report` is called from any thread, in order and never twice at once. It must not block.
    public init(settings: SoundSettings = SoundSettings(), report: @escaping @Sendable (Event) -> Void) {
        (self.settings, timeline) = (settings, SharedTimeline(Timeline(settings: settings), report: report))
    }

    deinit { shutDown() }

    public var progress: Progress? { timeline.progress }

    /// The seconds into a track that have been heard, also of one that has just come to its end.
    public func position(inTrack token: TrackToken) -> Double? { timeline.position(inTrack: token) }

    public func setOutputs(_ enabled: [Output]) {
        for seat in timeline.change({ $0.setOutputs(enabled.filter(\.playsSound)) }) {
            let (id, output, bell) = (seat.id, seat.output, seat.bell)
            let hasStarted = Thread.start(named: "output") { [settings, timeline] in
                Playout(seat: id, output: output, settings: settings, bell: bell, timeline: timeline).run()
            }
            if !hasStarted { timeline.change { $0.fail(id, because: "no thread is left for \"\(output.name)\"") } }
        }
    }

    /// Takes the options for ReplayGain, crossfade and MixRamp.
    public func setOptions(_ options: PlaybackOptions) { timeline.change { $0.setOptions(options) } }

    /// Cuts what is sounding and forgets the next track. This is also the way to seek.
    public func play(_ track: Track, from seconds: Double, paused: Bool) {
        let start = seconds.isNaN ? 0 : seconds.clamped(to: 0...1e8)
        decode(timeline.change { $0.play(track, from: start, paused: paused) })
    }

    public func setNext(_ track: Track?) {
        if let feed = timeline.change({ $0.setNext(track) }) { decode(feed) }
    }

    public func setPaused(_ paused: Bool) { timeline.change { $0.setPaused(paused) } }

    public func stop() { timeline.change { $0.stop() } }

    /// Stops, and lets every thread close its file or device and end.
    public func shutDown() {
        stop()
        setOutputs([])
    }

    private func decode(_ feed: Feed) {
        let decoding = Decoding(
            feed: feed.id, track: feed.track, start: feed.start, bell: feed.bell, timeline: timeline)
        if !Thread.start(named: "decoder", decoding.run) { decoding.finish(failure: "no thread is left to decode it") }
    }
}
