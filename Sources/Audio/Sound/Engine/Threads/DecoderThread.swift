import Codecs
import Model
import Platform

/// The thread that fills one `TrackBuffer`. Nobody waits for it, so one that hangs on a file is simply left behind.
struct DecoderThread: Sendable {
    /// The timeline has dropped the buffer.
    private struct Abandoned: Error {}

    private let buffer: TrackBuffer.ID
    private let track: Track
    /// Where to start, in seconds from the start of the track's range.
    private let start: Double
    private let wakeSignal: WakeSignal
    private let timeline: SharedTimeline

    init(filling buffer: TrackBuffer, in timeline: SharedTimeline) {
        self.buffer = buffer.id
        self.timeline = timeline
        track = buffer.track
        start = buffer.start
        wakeSignal = buffer.wakeSignal
    }

    private var isAbandoned: Bool { timeline.change { $0[buffer: buffer] == nil } }

    @Sendable func run() {
        do {
            try waitUntilDue()
            let location = try track.locate()
            let decoder = try AudioReader.openDecoder(at: location, lasting: track.fileDuration) { isAbandoned }
            defer { if let damage = decoder.damage { Log.warning("\(location): played past damage: \(damage)") } }
            let end = try enterRange(of: decoder)
            try decode(decoder, until: end)
            finish(failure: nil)
        } catch {
            finish(failure: "\(error)")
        }
    }

    func finish(failure: String?) {
        timeline.change { $0[buffer: buffer]?.finish(failure: failure) }
    }

    private func waitUntilDue() throws {
        while true {
            let isDue = timeline.change { $0[buffer: buffer]?.isDue }
            guard let isDue else { throw Abandoned() }
            if isDue { return }
            wakeSignal.wait()
        }
    }

    /// Publishes the track's format and length, and seeks to the start. Returns the time at which the range ends.
    private func enterRange(of decoder: any Decoder) throws -> Double? {
        let format = decoder.format
        let loudness = loudness(of: decoder)
        // These four count frames from the start of the file.
        let rangeStart = max(0, format.frames(seconds: track.range.start.seconds))
        let rangeEnd = track.range.end.map { format.frames(seconds: $0.seconds) }
        let firstFrame = rangeStart + format.frames(seconds: start)
        let endFrame = [rangeEnd, decoder.frameCount].compactMap { $0 }.min()

        let duration = endFrame.map { format.seconds(frames: max($0, rangeStart) - rangeStart) }
        timeline.change { timeline in
            timeline[buffer: buffer]?.format = format
            timeline[buffer: buffer]?.hasDSD = decoder.hasDSD
            timeline[buffer: buffer]?.loudness = loudness
            timeline[buffer: buffer]?.duration = duration
        }
        if firstFrame > 0 { try decoder.seek(toFrame: firstFrame) }
        return rangeEnd.map { start + format.seconds(frames: $0 - firstFrame) }
    }

    private func loudness(of decoder: any Decoder) -> Loudness {
        var loudness = decoder.loudness
        loudness.gain = loudness.chosenGain(given: track.gain) ?? track.measuredGain() ?? loudness.gain
        return loudness
    }

    private func decode(_ decoder: any Decoder, until end: Double?) throws {
        var time = start
        while true {
            var samples = try waitForStorage()
            let hasRead = try decoder.read(into: &samples)
            guard hasRead else { return }

            let format = decoder.format
            let framesLeft = end.map { format.frames(seconds: $0 - time) } ?? .max
            let frames = min(samples.count / format.channels, framesLeft)
            if frames > 0 {
                samples.removeLast(samples.count - frames * format.channels)
                let block = DecodedBlock(
                    samples: samples, dsd: decoder.dsd.prefix(samples.count), format: format, bitrate: decoder.bitrate,
                    start: time,
                    end: time + format.seconds(frames: frames))
                deliver(block, from: decoder)
                time = block.end
            }
            if frames == framesLeft { return }
        }
    }

    private func deliver(_ block: DecodedBlock, from decoder: any Decoder) {
        let streamTags = decoder.takeStreamTags()
        // A new link of a chained file or stream brings its own gain.
        let newLoudness = streamTags == nil ? nil : loudness(of: decoder)
        timeline.change { timeline in
            if let newLoudness { timeline[buffer: buffer]?.loudness = newLoudness }
            timeline.append(block, streamTags: streamTags, to: buffer)
        }
    }

    /// Sleeps until the buffer has room, and returns storage for a block.
    private func waitForStorage() throws -> [Double] {
        while true {
            let storage = try timeline.change { timeline -> Result<[Double]?, Abandoned> in
                guard timeline[buffer: buffer] != nil else { return .failure(Abandoned()) }
                return .success(timeline.takeStorage(for: buffer))
            }.get()
            if let storage { return storage }
            wakeSignal.wait()
        }
    }
}
