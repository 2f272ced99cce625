import Model
import Platform
import Text

/// The line of an M3U file that names a song, with the lines that describe it.
public struct M3UEntry: Sendable {
    /// What an entry's notes say of it. Of several of one kind, the last counts.
    private struct Notes {
        private static let longestPin: Int = 64

        private var info: Bytes?
        private var pinNumbers: [Int] = []

        mutating func add(_ note: Bytes) {
            guard !note.isEmpty else { return }
            let text = note.trimmed
            info = text.removing(prefix: infoMark) ?? info
            guard let pin = text.removing(prefix: pinMark)?.first(Self.longestPin) else { return }
            pinNumbers = pin.pieces(between: ",").compactMap(\.integer)
        }

        func item(at location: Bytes, text: TextDecoder) -> PlaylistItem {
            var item = PlaylistItem(location: text.decode(location))
            if item.location != location, location.isValidUTF8 { item.undecodedLocation = location }
            if let (length, name) = info.flatMap(Self.split) {
                item.tags.add(.name, text.decode(name).trimmed)
                item.duration = length.trimmed.leadingInteger.map(TimeSpan.seconds)
            }
            // A pin no longer holds once somebody has changed the line below it.
            if pinNumbers.count == 3, pinNumbers[2] == StableHash(of: location).value {
                item.pin = SongPin(song: SongID(Int32(clamping: pinNumbers[0])), audioHash: pinNumbers[1])
            }
            return item
        }

        /// Cuts at the first comma outside quotes, since lists of stations put `key="a, b"` after the length.
        private static func split(_ info: Bytes) -> (before: Bytes, after: Bytes)? {
            var isQuoted = false
            let comma = info.array.firstIndex { byte in
                if byte == "\"" { isQuoted.toggle() }
                return byte == "," && !isQuoted
            }
            return comma.map { (info.first($0), info.part(from: $0 + 1)) } ?? info.cut(at: ",")
        }
    }

    /// Starts a note of the form `#EXTINF:61,Title`.
    private static let infoMark: Bytes = "#EXTINF:"
    /// Starts a note with the two numbers of a `SongPin`, and a hash of the line that it was written for.
    private static let pinMark: Bytes = "#NIGHTJAR-SONG:"

    /// The comments and blank lines above it, which move and go with it. Each ends in a line feed.
    private(set) var notes: Bytes = Bytes()
    private(set) var line: Bytes
    /// Whether it was made with a name, as opposed to being read from a file.
    public private(set) var isNewlyNamed: Bool = false

    public init(location: Bytes) { line = Self.line(for: location) }

    /// An entry for a stream, with the name by which it is shown.
    public init(location: Bytes, name: Bytes, duration: TimeSpan?) {
        self.init(location: location)
        notes.append(line: "\(Self.infoMark)\(duration?.roundedSeconds ?? -1),\(name)")
        isNewlyNamed = true
    }

    init(notes: Bytes, line: Bytes) {
        self.notes = notes
        self.line = line
    }

    public func item(text: TextDecoder) -> PlaylistItem {
        var read = Notes()
        // The first line keeps the notes from being taken for UTF-16.
        if !notes.isEmpty { for note in ("#\n" + notes).textLines { read.add(note) } }
        return read.item(at: line.trimmed, text: text)
    }

    public mutating func pin(to pin: SongPin) {
        let lineHash = StableHash(of: line.trimmed).value
        notes.append(line: "\(Self.pinMark)\(pin.song.number),\(pin.audioHash),\(lineHash)")
    }

    /// Has the entry name another place. It keeps its notes, but for any pin.
    public mutating func move(to location: Bytes) {
        line = Self.line(for: location)
        notes = notes.pieces(between: "\n").filter { !$0.trimmed.hasPrefix(Self.pinMark) }.joined(by: "\n")
    }

    /// The entries of a file, which are read one by one. Nothing is kept of the lines in between.
    public static func items(in content: Bytes, text: TextDecoder = TextDecoder()) -> some Sequence<PlaylistItem> {
        sequence(state: content.textLines) { lines in
            var notes = Notes()
            while let line = lines.next() {
                if namesSong(line) { return notes.item(at: line.trimmed, text: text) }
                notes.add(line)
            }
            return nil
        }
    }

    /// A name that would read as a comment, or lose its outer spaces, is guarded by `./` and `/.`.
    private static func line(for location: Bytes) -> Bytes {
        let startNeedsGuard = location.hasPrefix("#") || location.hasPrefix(" ")
        let start: Bytes = startNeedsGuard ? "./" : ""
        let end: Bytes = location.hasSuffix(" ") ? "/." : ""
        return start + location + end
    }

    static func namesSong(_ line: Bytes) -> Bool {
        line.array.first { !$0.isSpaceOrControl }.map { $0 != "#" } ?? false
    }

    static func describesSong(_ line: Bytes) -> Bool {
        let text = line.trimmed
        return text.hasPrefix(infoMark) || text.hasPrefix(pinMark)
    }
}
