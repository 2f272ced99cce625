import Codecs
import Model
import Platform

/// The thread that fills one feed. Nobody waits for it, so one that hangs on a file is simply left behind.
struct Decoding: Sendable {
    private struct Abandoned: Error {}

    let feed: Int
    let track: Track
    let start: Double
    let bell: WakeSignal
    let timeline: SharedTimeline

    @Sendable func run() {
        do {
            try waitUntilDue()
            let decoder = try AudioReader.openDecoder(at: track.locate()) { timeline.change { $0[feed: feed] == nil } }
            try decode(decoder, until: enterRange(of: decoder))
            finish(failure: nil)
        } catch {
            finish(failure: "\(error)")
        }
    }

    func finish(failure: String?) {
        timeline.change { $0[feed: feed]?.finish(failure: failure) }
    }

    private func waitUntilDue() throws {
        while true {
            guard let isDue = timeline.change({ $0[feed: feed]?.isDue }) else { throw Abandoned() }
            if isDue { return }
            bell.wait()
        }
    }

    /// Seeks to the start, and returns the time at which the range ends.
    private func enterRange(of decoder: any Decoder) throws -> Double? {
        let (format, loudness) = (decoder.format, decoder.loudness)
        let origin = max(0, format.frames(seconds: track.range.start.seconds))
        let limit = track.range.end.map { format.frames(seconds: $0.seconds) }
        let first = origin + format.frames(seconds: start)
        let last = [limit, decoder.frameCount].compactMap { $0 }.min()
        timeline.change {
            $0[feed: feed]?.format = format
            $0[feed: feed]?.loudness = loudness
            $0[feed: feed]?.duration = last.map { format.seconds(frames: max($0, origin) - origin) }
        }
        if first > 0 { try decoder.seek(toFrame: first) }
        return limit.map { start + format.seconds(frames: $0 - first) }
    }

    private func decode(_ decoder: any Decoder, until end: Double?) throws {
        var time = start
        while true {
            var samples = try waitForRoom()
            guard try decoder.read(into: &samples) else { return }
            let format = decoder.format
            let wanted = end.map { format.frames(seconds: $0 - time) } ?? .max
            let frames = min(samples.count / format.channels, wanted)
            if frames > 0 {
                samples.removeLast(samples.count - frames * format.channels)
                let block = Block(
                    samples: samples, format: format, bitrate: decoder.bitrate, start: time,
                    end: time + format.seconds(frames: frames))
                // A new link of a chained file or stream brings its own gain.
                let news = decoder.takeStreamTags().map { (tags: $0, loudness: decoder.loudness) }
                timeline.change {
                    if let news { $0[feed: feed]?.loudness = news.loudness }
                    $0.append(block, streamTags: news?.tags, to: feed)
                }
                time = block.end
            }
            if frames == wanted { return }
        }
    }

    private func waitForRoom() throws -> [Double] {
        while true {
            let (isWanted, room) = timeline.change { ($0[feed: feed] != nil, $0.room(in: feed)) }
            guard isWanted else { throw Abandoned() }
            if let room { return room }
            bell.wait()
        }
    }
}
