import Model
import Platform
import Text

/// Divides audio files into tracks.
public struct CueSheet: Sendable {
    public struct Track: Sendable {
        public let number: Int
        /// As the sheet spells it.
        public let file: Bytes
        public var range: TimeRange
        public let tags: Tags
    }

    public static let sizeLimit: Int = 1 << 20
    private static let trackLimit: Int = 9999
    private static let remarks: [Bytes: Tag] = [
        "genre": .genre, "date": .date, "discnumber": .disc, "composer": .composer,
    ]

    public private(set) var tracks: [Track] = []

    public init(_ content: Bytes) {
        var (album, file): (Tags, Bytes) = (Tags(), "")
        var pending: (tags: Tags, isAudio: Bool, start: (file: Bytes, time: TimeSpan)?)?
        func finishTrack() {
            guard let track = pending.take(), track.isAudio, let start = track.start, tracks.count < Self.trackLimit
            else { return }
            append(track.tags, album: album, file: start.file, start: start.time)
        }
        for line in content.textLines {
            let (keyword, rest) = Self.split(line.fromUnknownEncoding)
            var (tag, value): (Tag?, Bytes) = (nil, rest)
            switch keyword {
            case "file":
                // The type after the name is left out by some programs, and so are the quotes.
                let type = rest.array.lastIndex(of: 0x20) ?? rest.count
                file = Self.unquoted(rest.hasPrefix("\"") ? rest : rest.first(type))
            case "track":
                finishTrack()
                pending = (Tags([(.track, rest)]), rest.lowercasedASCII.hasSuffix("audio"), nil)
            case "index" where rest.leadingInteger == 1:
                // The pause before a track may lie in one file and its start in the next.
                pending?.start = Self.time(Self.split(rest).rest).map { (file, $0) }
            case "title": tag = pending == nil ? .album : .title
            case "performer": tag = pending == nil ? .albumArtist : .artist
            case "songwriter": tag = .composer
            case "rem": (tag, value) = (Self.remarks[Self.split(rest).keyword], Self.split(rest).rest)
            default: break
            }
            guard let tag else { continue }
            if pending == nil {
                album.add(tag, Self.unquoted(value))
            } else {
                pending?.tags.add(tag, Self.unquoted(value))
            }
        }
        finishTrack()
    }

    /// A sheet that only marks positions says nothing that would make its tracks worth listing.
    public var hasTitles: Bool { tracks.contains { $0.tags[.title] != nil } }

    /// A track runs on to the next one's start, so that no sample between them is lost.
    private mutating func append(_ own: Tags, album: Tags, file: Bytes, start: TimeSpan) {
        var start = start
        if let last = tracks.last, last.file == file {
            guard start > last.range.start else { return }
            tracks[tracks.count - 1].range.end = start
        } else if !tracks.isEmpty {
            start = .zero
        }
        let performers = Tags(album.values(.albumArtist).map { (.artist, $0) })
        tracks.append(
            Track(
                number: tracks.count + 1, file: file, range: TimeRange(start: start, end: nil),
                tags: own.completed(by: album).completed(by: performers)))
    }

    private static func split(_ line: Bytes) -> (keyword: Bytes, rest: Bytes) {
        let text = line.trimmed
        let end = text.firstIndex { $0 <= 0x20 } ?? text.count
        return (text.first(end).lowercasedASCII, text.part(from: end).trimmed)
    }

    /// There is no escape for a quote, so the last one closes.
    private static func unquoted(_ text: Bytes) -> Bytes {
        guard text.hasPrefix("\"") else { return text }
        let end = text.array.lastIndex(of: UInt8(ascii: "\"")) ?? 0
        return text.part(from: 1, count: end > 0 ? end - 1 : .max)
    }

    /// `MM:SS:FF`, with 75 frames to the second.
    private static func time(_ text: Bytes) -> TimeSpan? {
        let parts = text.pieces(between: ":").compactMap(\.integer).filter { (0...99999).contains($0) }
        guard parts.count == 3 else { return nil }
        return .microseconds((((parts[0] * 60 + parts[1]) * 75 + parts[2]) * 1_000_000 + 37) / 75)
    }
}
