import Model
import Platform

/// MPD's `state_file`: the queue, options and outputs of its default partition. It saves no other partition.
public struct MPDState: Sendable {
    /// One song of the saved queue.
    public struct QueuedSong: Sendable {
        /// A plain song of the library has only its URI. The duration is that of the whole file.
        public var song: Song
        public var priority: UInt8
    }

    public private(set) var state: PlaybackState = .stop
    public private(set) var position: Int?
    public private(set) var elapsed: TimeSpan = .zero
    public private(set) var options: PlaybackOptions = PlaybackOptions()
    public private(set) var lastPlaylist: URI = ""
    /// The volume of the software mixers. A card or a sound server keeps its own.
    public private(set) var volume: Int?
    /// Whether each output is enabled, by name.
    public private(set) var outputs: [Bytes: Bool] = [:]
    public private(set) var queue: [QueuedSong] = []
    private(set) var hasMounts: Bool = false
    /// Whether the file says anything about the player.
    private(set) var hasPlayer: Bool = false
    /// Why the reading stopped early. What came before is kept.
    public private(set) var damage: String?

    private static let outputLimit: Int = 1000
    private static let decibelLimit: Double = 1000
    private static let rangeMilliseconds: ClosedRange<Int> = 0...1 << 40
    /// The spellings of the modes that are not off. MPD 0.23 writes `oneshot` as 2.
    private static let oneShotModes: [Bytes: OneShotMode] = ["1": .on, "2": .oneshot, "oneshot": .oneshot]

    /// The parts of the file, in their order.
    private enum Section { case settings, queue, end }

    private let queueLimit: Int
    private var section: Section = .settings
    private var nextPriority: UInt8 = 0
    private var openSong: Song?

    public init(parsing data: Bytes, queueLimit: Int) {
        self.queueLimit = queueLimit
        guard !data.isEmpty else { return }
        do {
            try LineReader.read(data) { line in
                let (name, value) = line.field
                switch section {
                case .settings: take(setting: name, value)
                case .queue: try take(queueLine: name, value, line: line)
                case .end: break
                }
            }
            guard hasPlayer || volume != nil else { throw CorruptFile("it is not a state file of MPD") }
            guard section == .end else { throw CorruptFile("it ends too early") }
        } catch {
            damage = "\(error)"
        }
    }

    private mutating func take(setting name: Bytes, _ value: Bytes) {
        switch name {
        case "sw_volume": volume = value.integer.flatMap { (0...100).contains($0) ? $0 : nil }
        case "audio_device_state":
            guard let (flag, output) = value.cut(at: ":"), outputs.count < Self.outputLimit else { return }
            outputs[output] = flag != "0"
        case "state":
            state = PlaybackState(rawValue: value.text) ?? .stop
            hasPlayer = true
        case "current": position = value.integer
        case "time": elapsed = value.timeSpan ?? .zero
        case "random": options.isRandom = value == "1"
        case "repeat": options.repeats = value == "1"
        case "single": options.single = Self.oneShotModes[value] ?? .off
        case "consume": options.consume = Self.oneShotModes[value] ?? .off
        case "crossfade": options.crossfade = .seconds(value.timeSpan?.wholeSeconds ?? 0)
        case "mixrampdb": options.mixRampDecibels = value.number.flatMap { abs($0) < Self.decibelLimit ? $0 : nil } ?? 0
        case "mixrampdelay": options.mixRampDelay = value.timeSpan.flatMap { $0 > .zero ? $0 : nil }
        case "lastloadedplaylist": lastPlaylist = value.fitsALine ? URI(value) : ""
        case "mount_begin": hasMounts = true
        case "playlist_begin": section = .queue
        default: break
        }
    }

    private mutating func take(queueLine name: Bytes, _ value: Bytes, line: Bytes) throws {
        if openSong != nil { return try take(songLine: name, value) }
        switch name {
        case "playlist_end": section = .end
        case "Prio": nextPriority = UInt8(clamping: value.integer ?? 0)
        case "song_begin": openSong = Song(uri: URI(value))
        default:
            // A plain song is written as `POSITION:URI`. A blank after the colon belongs to the URI.
            guard name.integer != nil else { throw CorruptFile("entry \(queue.count + 1) of the queue makes no sense") }
            try append(Song(uri: URI(line.part(from: name.count + 1))))
        }
    }

    private mutating func take(songLine name: Bytes, _ value: Bytes) throws {
        switch name {
        case "song_end": if let song = openSong.take() { try append(song) }
        case "Time": openSong?.duration = value.timeSpan
        case "mtime": openSong?.modified = value.unixTime
        case "added": openSong?.added = value.unixTime
        case "Range": openSong?.range = Self.range(value)
        default: if let tag = Tag(named: name) { openSong?.tags.add(tag, value) }
        }
    }

    private mutating func append(_ song: Song) throws {
        guard queue.count < queueLimit else { throw CorruptFile("its queue is longer than max_playlist_length") }
        queue.append(QueuedSong(song: song, priority: nextPriority))
        nextPriority = 0
    }

    /// Reads `START-END` or `START-`, in milliseconds.
    private static func range(_ text: Bytes) -> TimeRange {
        func time(_ text: Bytes?) -> TimeSpan? {
            text?.integer.map { .milliseconds($0.clamped(to: rangeMilliseconds)) }
        }
        let bounds = text.cut(at: "-")
        let start = time(bounds?.before) ?? .zero
        guard let end = time(bounds?.after), end > start else { return TimeRange(start: start, end: nil) }
        return TimeRange(start: start, end: end)
    }
}
