import Codecs
import Model
import Platform

/// What one read of a decoder gave. Times are seconds from the start of the track's range; a `Double` names
/// a frame with a wide margin.
struct Block: Sendable {
    /// Less than a frame at any rate, and more than any rounding error.
    static let instant: Double = 1e-7

    let samples: [Double]
    let format: AudioFormat
    let bitrate: Int
    let start: Double
    let end: Double

    func reaches(past time: Double) -> Bool { (end - time) * Double(format.rate) > 0.5 }

    func samples(from first: Double, to last: Double) -> ArraySlice<Double> {
        samples.prefix(offset(of: last)).dropFirst(offset(of: first))
    }

    private func offset(of time: Double) -> Int { max(0, format.frames(seconds: time - start)) * format.channels }
}

/// The decoded part of a track, from just before what is being heard to a little ahead of it.
struct Feed: Sendable {
    private static let secondsAhead: Double = 2.5
    private static let samplesAhead: Double = 2e6

    let id: Int
    let track: Track
    let start: Double
    /// Wakes the decoder.
    let bell: WakeSignal = WakeSignal()

    var format: AudioFormat?
    var duration: Double?
    var loudness: Loudness = Loudness()
    var isFadedIn: Bool = false
    var isAnnounced: Bool = false
    private(set) var isFinished: Bool = false
    private(set) var failure: String?
    /// Whether the decoder may open the track.
    private(set) var isDue: Bool = false
    /// Set while a stream that ran dry gathers a reserve, so that it stalls once instead of stuttering.
    private(set) var isBuffering: Bool = false
    /// Of what is being heard.
    private(set) var tags: Tags
    private(set) var end: Double
    private var comingTags: [(time: Double, tags: Tags)] = []
    private var blocks: [Block] = []
    /// The storage of played blocks goes round to the decoder again, so that steady playback does not allocate.
    private var spares: [[Double]] = []
    private var isDecoderAsleep: Bool = false

    init(id: Int, track: Track, start: Double) {
        (self.id, self.track, self.start, end, tags) = (id, track, start, start, track.tags)
    }

    var isEmpty: Bool { end == start }
    var length: Double? { isFinished ? end : duration }

    private var capacity: Double {
        min(Self.secondsAhead, Self.samplesAhead / Double(format.map { $0.rate * $0.channels } ?? 1))
    }

    func block(at time: Double) -> Block? { blocks.first { $0.reaches(past: time) } }

    mutating func makeDue() {
        if !isDue { bell.ring() }
        isDue = true
    }

    /// `heard` is nil unless this is the current track.
    mutating func append(_ block: Block, streamTags: Tags?, heard: Double?) {
        if let heard, track.isRemote {
            isBuffering = (isBuffering || end - heard < 0.01) && block.end - heard < capacity * 0.4
        }
        if let streamTags { comingTags.append((block.start, streamTags.completed(by: track.tags))) }
        blocks.append(block)
        end = block.end
    }

    mutating func finish(failure: String?) { (isFinished, isBuffering, self.failure) = (true, false, failure) }

    func secondsToNewTags(from time: Double) -> Double? { comingTags.first.map { $0.time - time } }

    /// Returns whether the tags have changed by this time.
    mutating func updateTags(at time: Double) -> Bool {
        guard let index = comingTags.lastIndex(where: { $0.time <= time }) else { return false }
        defer { comingTags.removeFirst(index + 1) }
        guard tags != comingTags[index].tags else { return false }
        tags = comingTags[index].tags
        return true
    }

    /// Storage for the next block, or nil when the decoder is far enough ahead of `time` to sleep.
    /// A track that waits for its turn needs only enough to start.
    mutating func room(after time: Double?) -> [Double]? {
        isDecoderAsleep = time.map { end - $0 >= capacity } ?? (end - start >= capacity / 4)
        return isDecoderAsleep ? nil : spares.popLast() ?? []
    }

    /// Forgets what has been heard, and wakes the decoder if little is left to take.
    mutating func move(heard: Double, taken: Double) {
        while blocks.count > 1, blocks[0].end < min(heard, taken) { spares.append(blocks.removeFirst().samples) }
        guard isDecoderAsleep, end - taken < capacity / 2 else { return }
        isDecoderAsleep = false
        bell.ring()
    }
}
