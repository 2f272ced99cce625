import Codecs
import Model
import Platform

/// The decoded part of a track, from just before what is being heard to a little ahead of it.
/// Times are seconds from the start of the track's range.
struct TrackBuffer: Sendable {
    typealias ID = Int

    /// Tags that a stream has sent, and the time from which they apply.
    private struct TagChange: Sendable {
        let time: Double
        let tags: Tags
    }

    /// The decoder stays this far ahead, in whichever of the two units is less.
    private static let maxSecondsAhead: Double = 2.5
    private static let maxSamplesAhead: Double = 2e6
    /// A stream with less than this left to hear has run dry.
    private static let drySeconds: Double = 0.01
    /// The share of the capacity that a stream gathers after it ran dry.
    private static let reserveShare: Double = 0.4
    /// The share that a track decodes while it waits for its turn, which is enough to start.
    private static let waitingShare: Double = 0.25
    /// The share below which a sleeping decoder is woken.
    private static let refillShare: Double = 0.5

    let id: ID
    let track: Track
    /// Where decoding starts.
    let start: Double
    /// Wakes the decoder.
    let wakeSignal: WakeSignal = WakeSignal()

    /// Nil until the decoder has opened the track.
    var format: AudioFormat?
    var hasDSD: Bool = false
    var duration: Double?
    var loudness: Loudness = Loudness()
    /// Whether the track began with a crossfade.
    var isFadedIn: Bool = false
    /// Whether the player has been told that the track is open.
    var isAnnounced: Bool = false
    /// Whether the decoder has ended.
    private(set) var isFinished: Bool = false
    private(set) var failure: String?
    /// Whether the decoder may open the track.
    private(set) var isDue: Bool = false
    /// Whether a stream that ran dry is gathering a reserve, so that it stalls once instead of stuttering.
    private(set) var isBuffering: Bool = false
    /// The tags of what is being heard.
    private(set) var tags: Tags
    /// How far the track has been decoded.
    private(set) var end: Double
    private var tagChanges: [TagChange] = []
    private var blocks: [DecodedBlock] = []
    /// The storage of played blocks. It goes round to the decoder again, so that steady playback does not allocate.
    private var spareStorage: [[Double]] = []
    private var isDecoderAsleep: Bool = false

    init(id: ID, track: Track, start: Double) {
        self.id = id
        self.track = track
        self.start = start
        end = start
        tags = track.tags
    }

    var isEmpty: Bool { end == start }
    /// The track's real length once it is decoded, and until then what its header says.
    var length: Double? { isFinished ? end : duration }

    /// How many seconds the decoder may be ahead.
    private var capacity: Double {
        let samplesPerSecond = format.map { $0.rate * $0.channels } ?? 1
        return min(Self.maxSecondsAhead, Self.maxSamplesAhead / Double(samplesPerSecond))
    }

    // MARK: Filling

    mutating func makeDue() {
        if !isDue { wakeSignal.ring() }
        isDue = true
    }

    /// Storage for the next block, or nil when the decoder is far enough ahead to sleep.
    /// `taken` is nil while the track waits for its turn.
    mutating func takeStorage(taken: Double?) -> [Double]? {
        if let taken {
            isDecoderAsleep = end - taken >= capacity
        } else {
            isDecoderAsleep = end - start >= capacity * Self.waitingShare
        }
        guard !isDecoderAsleep else { return nil }
        return spareStorage.popLast() ?? []
    }

    /// Adds what was decoded. `heard` is nil unless this is the current track.
    mutating func append(_ block: DecodedBlock, streamTags: Tags?, heard: Double?) {
        if let heard, track.isRemote {
            let hasRunDry = isBuffering || end - heard < Self.drySeconds
            let lacksReserve = block.end - heard < capacity * Self.reserveShare
            isBuffering = hasRunDry && lacksReserve
        }
        if let streamTags {
            // The name or title that a playlist gives a station is the one that its listener chose.
            let isStation = streamTags[.name] != nil
            let name = track.tags[.name] ?? (isStation ? track.tags[.title] : nil)
            let chosen = Tags(name.map { [(.name, $0)] } ?? [])
            let tags = streamTags.keeping(TagSet.all.subtracting(chosen.present)).completed(by: chosen).completed(
                by: track.tags)
            tagChanges.append(TagChange(time: block.start, tags: tags))
        }
        blocks.append(block)
        end = block.end
    }

    mutating func finish(failure: String?) {
        isFinished = true
        isBuffering = false
        self.failure = failure
    }

    // MARK: Playing

    func block(at time: Double) -> DecodedBlock? { blocks.first { $0.reaches(past: time) } }

    func secondsToNewTags(from time: Double) -> Double? { tagChanges.first.map { $0.time - time } }

    /// Applies the changes of tags up to a time. Returns the new tags, or nil if they are the same.
    mutating func updateTags(at time: Double) -> Tags? {
        guard let index = tagChanges.lastIndex(where: { $0.time <= time }) else { return nil }
        let latest = tagChanges[index].tags
        tagChanges.removeFirst(index + 1)
        guard latest != tags else { return nil }
        tags = latest
        return latest
    }

    /// Forgets what has been heard, and wakes the decoder if little is left to take.
    mutating func advance(heard: Double, taken: Double) {
        let oldestNeeded = min(heard, taken)
        while blocks.count > 1, blocks[0].end < oldestNeeded { spareStorage.append(blocks.removeFirst().samples) }
        guard isDecoderAsleep, end - taken < capacity * Self.refillShare else { return }
        isDecoderAsleep = false
        wakeSignal.ring()
    }
}
