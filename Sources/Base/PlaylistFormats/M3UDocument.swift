import Platform
import Text

/// An M3U file that can be edited without disturbing the lines that the edit does not touch.
public struct M3UDocument: Sendable {
    /// The line that names a song, with the lines that describe it.
    public struct Entry: Sendable {
        /// The comments and blank lines above it, which move and go with it.
        fileprivate var notes: [Bytes] = []
        fileprivate let line: Bytes

        /// A name that would read as a comment, or lose its outer spaces, is guarded by `./` and `/.`.
        public init(location: Bytes) {
            let startNeedsGuard = location.hasPrefix("#") || location.hasPrefix(" ")
            let start: Bytes = startNeedsGuard ? "./" : ""
            let end: Bytes = location.hasSuffix(" ") ? "/." : ""
            line = start + location + end
        }

        fileprivate init(notes: [Bytes], line: Bytes) {
            self.notes = notes
            self.line = line
        }

        /// The duration and title come from the last note of the form `#EXTINF:61,Title`.
        public var item: PlaylistItem {
            let info = notes.lazy.compactMap { $0.trimmed.removing(prefix: "#EXTINF:")?.cut(at: ",") }.last
            return PlaylistItem(
                location: line.trimmed, title: info?.after.trimmed.fromUnknownEncoding,
                duration: info?.before.leadingInteger.map(TimeSpan.seconds))
        }
    }

    public var entries: [Entry] = []
    /// The lines above the first entry that do not describe it.
    private var header: [Bytes] = []
    /// The lines below the last entry.
    private var footer: [Bytes] = []
    private let lineEnd: Bytes
    private let hasByteOrderMark: Bool

    public init(_ content: Bytes = "") {
        let firstLine = content.prefix { $0 != "\n" }
        lineEnd = firstLine.contains(UInt8(ascii: "\r")) ? "\r\n" : "\n"
        // UTF-16 is written back as UTF-8, which Windows programs recognise only by its mark.
        hasByteOrderMark = content.hasPrefix(.byteOrderMark) || content.startsAsUTF16
        var notes: [Bytes] = []
        for line in content.textLines {
            let text = line.trimmed
            let namesSong = !text.isEmpty && !text.hasPrefix("#")
            let continuesHeader = entries.isEmpty && notes.isEmpty && !text.hasPrefix("#EXTINF")
            if namesSong {
                entries.append(Entry(notes: notes, line: line))
                notes = []
            } else if continuesHeader {
                header.append(line)
            } else {
                notes.append(line)
            }
        }
        footer = notes
    }

    /// The file as it is to be written.
    public var content: Bytes {
        var text = Bytes()
        for line in header + entries.flatMap({ $0.notes + [$0.line] }) + footer {
            text += line
            text += lineEnd
        }
        // Without a mark, the zeros that another program's crash has left could make the file read as UTF-16.
        let needsMark = hasByteOrderMark || text.startsAsUTF16
        return needsMark ? .byteOrderMark + text : text
    }
}
