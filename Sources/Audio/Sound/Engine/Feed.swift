import Model
import Platform

/// What one read of a decoder gave. Times are seconds from the start of the track's range; a `Double` names
/// a frame with a wide margin.
struct Block: Sendable {
    let samples: [Double]
    let format: AudioFormat
    let bitrate: Int
    let start: Double
    let end: Double

    func reaches(past time: Double) -> Bool { (end - time) * Double(format.rate) > 0.5 }

    func samples(from time: Double) -> ArraySlice<Double> {
        samples.dropFirst(max(0, format.frames(seconds: time - start)) * format.channels)
    }
}

/// The decoded part of a track, from just before what is being heard to a little ahead of it.
struct Feed: Sendable {
    private static let secondsAhead: Double = 2.5
    private static let samplesAhead: Double = 2e6

    let id: Int
    let track: Track
    let start: Double
    /// Wakes the decoder.
    let bell: Doorbell = Doorbell()

    var format: AudioFormat?
    var duration: Double?
    var isAnnounced: Bool = false
    var isFinished: Bool = false
    var failure: String?
    private(set) var end: Double
    private var blocks: [Block] = []
    /// The storage of played blocks goes round to the decoder again, so that steady playback does not allocate.
    private var spares: [[Double]] = []
    private var isDecoderAsleep: Bool = false

    init(id: Int, track: Track, start: Double) { (self.id, self.track, self.start, end) = (id, track, start, start) }

    var isEmpty: Bool { end == start }

    private var capacity: Double {
        min(Self.secondsAhead, Self.samplesAhead / Double(format.map { $0.rate * $0.channels } ?? 1))
    }

    func block(at time: Double) -> Block? { blocks.first { $0.reaches(past: time) } }

    mutating func append(_ block: Block) {
        blocks.append(block)
        end = block.end
    }

    /// Storage for the next block, or nil when the decoder is far enough ahead of `time` to sleep.
    /// A track that waits for its turn needs only enough to start.
    mutating func room(after time: Double?) -> [Double]? {
        isDecoderAsleep = time.map { end - $0 >= capacity } ?? (end - start >= capacity / 4)
        return isDecoderAsleep ? nil : spares.popLast() ?? []
    }

    mutating func wakeDecoder(ifLowAt time: Double) {
        guard isDecoderAsleep, end - time < capacity / 2 else { return }
        isDecoderAsleep = false
        bell.ring()
    }

    mutating func forget(before time: Double) {
        while blocks.count > 1, blocks[0].end < time { spares.append(blocks.removeFirst().samples) }
    }
}
