import Model
import Platform
import Text

/// The line of an M3U file that names a song, with the lines that describe it.
public struct M3UEntry: Sendable {
    /// What an entry's notes say of it. Of several of one kind, the last counts.
    private struct Notes {
        private static let longestPin: Int = 64

        private var info: (before: Bytes, after: Bytes)?
        private var pinNumbers: [Int] = []

        mutating func add(_ note: Bytes) {
            guard !note.isEmpty else { return }
            let text = note.trimmed
            info = text.removing(prefix: infoMark)?.cut(at: ",") ?? info
            guard let pin = text.removing(prefix: pinMark)?.first(Self.longestPin) else { return }
            pinNumbers = pin.pieces(between: ",").compactMap(\.integer)
        }

        func item(at location: Bytes) -> PlaylistItem {
            var item = PlaylistItem(
                location: location, title: info?.after.trimmed.fromUnknownEncoding,
                duration: info?.before.leadingInteger.map(TimeSpan.seconds))
            // A pin no longer holds once somebody has changed the line below it.
            if pinNumbers.count == 3, pinNumbers[2] == StableHash(of: location).value {
                item.pin = SongPin(song: SongID(Int32(clamping: pinNumbers[0])), audioHash: pinNumbers[1])
            }
            return item
        }
    }

    /// Starts a note of the form `#EXTINF:61,Title`.
    private static let infoMark: Bytes = "#EXTINF:"
    /// Starts a note with the two numbers of a `SongPin`, and a hash of the line that it was written for.
    private static let pinMark: Bytes = "#NIGHTJAR-SONG:"

    /// The comments and blank lines above it, which move and go with it. Each ends in a line feed.
    private(set) var notes: Bytes = Bytes()
    let line: Bytes

    /// A name that would read as a comment, or lose its outer spaces, is guarded by `./` and `/.`.
    public init(location: Bytes) {
        let startNeedsGuard = location.hasPrefix("#") || location.hasPrefix(" ")
        let start: Bytes = startNeedsGuard ? "./" : ""
        let end: Bytes = location.hasSuffix(" ") ? "/." : ""
        line = start + location + end
    }

    init(notes: Bytes, line: Bytes) {
        self.notes = notes
        self.line = line
    }

    public var item: PlaylistItem {
        var read = Notes()
        // The first line keeps the notes from being taken for UTF-16.
        if !notes.isEmpty { for note in ("#\n" + notes).textLines { read.add(note) } }
        return read.item(at: line.trimmed)
    }

    public mutating func pin(to pin: SongPin) {
        let lineHash = StableHash(of: line.trimmed).value
        notes.append(line: "\(Self.pinMark)\(pin.song.number),\(pin.audioHash),\(lineHash)")
    }

    /// The entries of a file, which are read one by one. Nothing is kept of the lines in between.
    public static func items(in content: Bytes) -> some Sequence<PlaylistItem> {
        sequence(state: content.textLines) { lines in
            var notes = Notes()
            while let line = lines.next() {
                if namesSong(line) { return notes.item(at: line.trimmed) }
                notes.add(line)
            }
            return nil
        }
    }

    static func namesSong(_ line: Bytes) -> Bool {
        line.array.first { !$0.isSpaceOrControl }.map { $0 != "#" } ?? false
    }

    static func describesSong(_ line: Bytes) -> Bool {
        !line.isEmpty && [infoMark, pinMark].contains(where: line.trimmed.hasPrefix)
    }
}
