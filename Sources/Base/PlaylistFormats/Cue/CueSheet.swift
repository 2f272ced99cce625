import Model
import Platform
import Text

/// A text that divides audio files into tracks.
public struct CueSheet: Sendable {
    /// A part of an audio file that counts as a song.
    public struct Track: Sendable {
        /// Its place among the sheet's audio tracks, from 1.
        public let number: Int
        /// What tells it from the sheet's other tracks for good, since song identities store a hash of this.
        /// It is its place among those with an `INDEX 01`, or else its negated `number`.
        public let identifier: Int
        /// The name of the audio file, as the sheet spells it.
        public let file: Bytes
        public var range: TimeRange
        public let tags: Tags
        public let gain: ReplayGain
    }

    public static let sizeLimit: Int = 1 << 20

    public let tracks: [Track]

    public init(_ content: Bytes, text: TextDecoder = TextDecoder()) {
        var parser = CueParser()
        for line in content.textLines { parser.read(text.decode(line)) }
        parser.finishTrack()
        tracks = parser.tracks
    }

    /// Whether any track has a title. A sheet that only marks positions has no tracks worth listing.
    public var hasTitles: Bool { tracks.contains { $0.tags[.title] != nil } }
}

/// Gathers the tracks of a cue sheet, line by line.
private struct CueParser {
    /// A track whose lines are still being read.
    private struct PendingTrack {
        var tags: Tags
        let isAudio: Bool
        var gain: ReplayGain = ReplayGain()
        var start: (file: Bytes, time: TimeSpan)?
        /// Where the pause before it starts.
        var pause: (file: Bytes, time: TimeSpan)?
    }

    private static let trackLimit: Int = 9999
    private static let tagsByRemark: [Bytes: Tag] = [
        "genre": .genre, "date": .date, "discnumber": .disc, "composer": .composer,
    ]
    /// The indices at which a track starts, and the pause before it.
    private static let startIndex: Int = 1
    private static let pauseIndex: Int = 0
    private static let framesPerSecond: Int = 75
    private static let timePartRange: ClosedRange<Int> = 0...99999

    private(set) var tracks: [CueSheet.Track] = []
    private var albumTags: Tags = Tags()
    private var albumGain: ReplayGain = ReplayGain()
    private var tracksWithStart: Int = 0
    private var file: Bytes = ""
    /// Nil above the first track, where lines describe the album.
    private var pending: PendingTrack?

    mutating func read(_ line: Bytes) {
        let (keyword, rest) = Self.split(Self.withPlainSpaces(line))
        switch keyword {
        case "file":
            file = Self.fileName(in: rest)
        case "track":
            finishTrack()
            pending = PendingTrack(tags: Tags([(.track, rest)]), isAudio: rest.lowercasedASCII.hasSuffix("audio"))
        case "index" where rest.leadingInteger == Self.startIndex:
            // The pause before a track may lie in one file and its start in the next.
            let start = Self.time(Self.split(rest).rest).map { (file, $0) }
            pending?.start = start
        case "index" where rest.leadingInteger == Self.pauseIndex:
            let pause = Self.time(Self.split(rest).rest).map { (file, $0) }
            pending?.pause = pause
        case "title":
            add(pending == nil ? .album : .title, rest)
        case "performer":
            add(pending == nil ? .albumArtist : .artist, rest)
        case "songwriter":
            add(.composer, rest)
        case "rem":
            let (remark, value) = Self.split(rest)
            if let tag = Self.tagsByRemark[remark] { add(tag, value) }
            readGain(named: remark, Self.unquoted(value))
        default:
            break
        }
    }

    mutating func finishTrack() {
        defer { pending = nil }
        guard let pending, pending.isAudio, let start = pending.start ?? pending.pause, tracks.count < Self.trackLimit
        else { return }
        // A song that is hidden in the pause before the first track is heard as that track's start.
        let hiddenSong = tracks.isEmpty && pending.pause?.file == start.file ? pending.pause : nil
        append(pending, file: start.file, start: min(hiddenSong?.time ?? start.time, start.time))
    }

    private mutating func readGain(named name: Bytes, _ value: Bytes) {
        if pending == nil || name.hasPrefix("replaygain_album") { albumGain.read(name, value: value) }
        pending?.gain.read(name, value: value)
    }

    private mutating func add(_ tag: Tag, _ value: Bytes) {
        if pending == nil {
            albumTags.add(tag, Self.unquoted(value))
        } else {
            pending?.tags.add(tag, Self.unquoted(value))
        }
    }

    /// A track runs on to the next one's start, so that no sample between them is lost.
    private mutating func append(_ track: PendingTrack, file: Bytes, start: TimeSpan) {
        var start = start
        if let last = tracks.last, last.file == file {
            guard start > last.range.start else { return }
            tracks[tracks.count - 1].range.end = start
        } else if !tracks.isEmpty {
            start = .zero
        }
        let performers = Tags(albumTags.values(.albumArtist).map { (.artist, $0) })
        if track.start != nil { tracksWithStart += 1 }
        let number = tracks.count + 1
        tracks.append(
            CueSheet.Track(
                number: number, identifier: track.start != nil ? tracksWithStart : -number, file: file,
                range: TimeRange(start: start, end: nil),
                tags: track.tags.completed(by: albumTags).completed(by: performers),
                gain: track.gain.completed(by: albumGain)))
    }

    /// A sheet that was copied from a web page has no-break spaces between its words. Those in quotes stay.
    private static func withPlainSpaces(_ line: Bytes) -> Bytes {
        let words = line.cut(at: "\"")?.before ?? line
        guard !words.isASCII else { return line }
        return Bytes(String(words.text.map { $0 == "\u{A0}" ? " " : $0 })) + line.part(from: words.count)
    }

    /// The first word in lower case, and what follows it.
    private static func split(_ line: Bytes) -> (keyword: Bytes, rest: Bytes) {
        let text = line.trimmed
        let end = text.firstIndex { $0 <= UInt8(ascii: " ") } ?? text.count
        return (text.first(end).lowercasedASCII, text.part(from: end).trimmed)
    }

    /// The name in `"a b.wav" WAVE`. Some programs leave out the type, and some the quotes.
    private static func fileName(in arguments: Bytes) -> Bytes {
        if arguments.hasPrefix("\"") { return unquoted(arguments) }
        return arguments.first(arguments.array.lastIndex(of: UInt8(ascii: " ")) ?? arguments.count)
    }

    /// The text inside its quotes. There is no escape for a quote, so the last one closes.
    private static func unquoted(_ text: Bytes) -> Bytes {
        guard let inside = text.removing(prefix: "\"") else { return text }
        return inside.first(inside.array.lastIndex(of: UInt8(ascii: "\"")) ?? inside.count)
    }

    /// Reads `MM:SS:FF`, where `FF` counts the frames of a CD, to the nearest microsecond.
    private static func time(_ text: Bytes) -> TimeSpan? {
        let parts = text.pieces(between: ":").compactMap(\.integer).filter(timePartRange.contains)
        guard parts.count == 3 else { return nil }
        let seconds = parts[0] * 60 + parts[1]
        let frames = seconds * framesPerSecond + parts[2]
        return .microseconds((frames * 1_000_000 + framesPerSecond / 2) / framesPerSecond)
    }
}
