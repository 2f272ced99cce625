import Model
import Platform

/// MPD's `state_file`: the queue, options and outputs of its default partition. It saves no other partition.
public struct MPDState: Sendable {
    public struct Entry: Sendable {
        /// A plain song of the library has only its URI. The duration is that of the whole file.
        public var song: Song
        public var priority: UInt8
    }

    public private(set) var state: PlaybackState = .stop
    public private(set) var position: Int?
    public private(set) var elapsed: TimeSpan = .zero
    public private(set) var options: PlaybackOptions = PlaybackOptions()
    public private(set) var lastPlaylist: URI = ""
    /// Of the software mixers. A card or a sound server keeps its own.
    public private(set) var volume: Int?
    /// Whether each is enabled, by name.
    public private(set) var outputs: [Bytes: Bool] = [:]
    public private(set) var queue: [Entry] = []
    public private(set) var hasMounts: Bool = false
    /// Whether the file says anything about the player.
    public private(set) var hasPlayer: Bool = false
    /// Why the reading stopped early. What came before is kept.
    public private(set) var damage: String?

    private static let outputLimit: Int = 1000
    /// MPD 0.23 writes `oneshot` as 2.
    private static let switches: [Bytes: OneShotMode] = ["1": .on, "2": .oneshot, "oneshot": .oneshot]

    private enum Section { case settings, queue, end }

    private let queueLimit: Int
    private var section: Section = .settings
    private var nextPriority: UInt8 = 0
    private var openSong: Song?

    public init(parsing data: Bytes, queueLimit: Int) {
        self.queueLimit = queueLimit
        guard !data.isEmpty else { return }
        do {
            try Lines.read(data) { line in
                let (name, value) = line.field
                switch section {
                case .settings: take(setting: name, value)
                case .queue: try take(queueLine: name, value, line: line)
                case .end: break
                }
            }
            guard hasPlayer || volume != nil else { throw Damage("it is not a state file of MPD") }
            guard section == .end else { throw Damage("it ends too early") }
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
        case "state": (state, hasPlayer) = (PlaybackState(rawValue: value.text) ?? .stop, true)
        case "current": position = value.integer
        case "time": elapsed = .milliseconds(value.milliseconds ?? 0)
        case "random": options.isRandom = value == "1"
        case "repeat": options.repeats = value == "1"
        case "single": options.single = Self.switches[value] ?? .off
        case "consume": options.consume = Self.switches[value] ?? .off
        case "crossfade": options.crossfade = .seconds((value.milliseconds ?? 0) / 1000)
        case "mixrampdb": options.mixRampDecibels = value.number.flatMap { abs($0) < 1000 ? $0 : nil } ?? 0
        case "mixrampdelay": options.mixRampDelay = value.milliseconds.flatMap { $0 > 0 ? .milliseconds($0) : nil }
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
            guard name.integer != nil else { throw Damage("entry \(queue.count + 1) of the queue makes no sense") }
            try append(Song(uri: URI(line.part(from: name.count + 1))))
        }
    }

    private mutating func take(songLine name: Bytes, _ value: Bytes) throws {
        switch name {
        case "song_end": if let song = openSong.take() { try append(song) }
        case "Time": openSong?.duration = value.milliseconds.map(TimeSpan.milliseconds)
        case "mtime": openSong?.modified = value.unixTime
        case "added": openSong?.added = value.unixTime
        case "Range": openSong?.range = Self.range(value)
        default: if let tag = Tag(named: name) { openSong?.tags.add(tag, value) }
        }
    }

    private mutating func append(_ song: Song) throws {
        guard queue.count < queueLimit else { throw Damage("its queue is longer than max_playlist_length") }
        queue.append(Entry(song: song, priority: nextPriority))
        nextPriority = 0
    }

    /// From `START-END` or `START-`, in milliseconds.
    private static func range(_ text: Bytes) -> TimeRange {
        func time(_ text: Bytes?) -> TimeSpan? { text?.integer.map { .milliseconds($0.clamped(to: 0...1 << 40)) } }
        let bounds = text.cut(at: "-")
        let start = time(bounds?.before) ?? .zero
        return TimeRange(start: start, end: time(bounds?.after).flatMap { $0 > start ? $0 : nil })
    }
}
