import Model
import Platform
import Text

/// An M3U file that can be edited without disturbing the lines that the edit does not touch.
public struct M3UDocument: Sendable {
    public struct Entry: Sendable {
        /// The comments and blank lines above it, which move and go with it.
        fileprivate var notes: [Bytes] = []
        fileprivate let line: Bytes

        /// A name that would read as a comment, or lose its outer spaces, is guarded by `./` and `/.`.
        public init(location: Bytes) {
            let start: Bytes = location.hasPrefix("#") || location.hasPrefix(" ") ? "./" : ""
            line = start + location + (location.hasSuffix(" ") ? "/." : "")
        }

        fileprivate init(notes: [Bytes], line: Bytes) { (self.notes, self.line) = (notes, line) }

        public var item: PlaylistItem {
            let info = notes.lazy.compactMap { $0.trimmed.removing(prefix: "#EXTINF:")?.cut(at: ",") }.last
            return PlaylistItem(
                location: line.trimmed, title: info?.after.trimmed.fromUnknownEncoding,
                duration: info?.before.leadingInteger.map(TimeSpan.seconds))
        }
    }

    public var entries: [Entry] = []
    private var header: [Bytes] = []
    private var footer: [Bytes] = []
    private let lineEnd: Bytes
    private let byteOrderMark: Bytes

    public init(_ content: Bytes = "") {
        lineEnd = content.prefix { $0 != "\n" }.contains(0x0D) ? "\r\n" : "\n"
        // UTF-16 is written back as UTF-8, which Windows programs recognise only by its mark.
        byteOrderMark = content.hasPrefix("\u{FEFF}") || content.startsAsUTF16 ? "\u{FEFF}" : ""
        var notes: [Bytes] = []
        for line in content.textLines {
            let text = line.trimmed
            if !text.isEmpty && !text.hasPrefix("#") {
                entries.append(Entry(notes: notes, line: line))
                notes = []
            } else if entries.isEmpty && notes.isEmpty && !text.hasPrefix("#EXTINF") {
                header.append(line)
            } else {
                notes.append(line)
            }
        }
        footer = notes
    }

    public var content: Bytes {
        var content = byteOrderMark
        for line in header + entries.flatMap({ $0.notes + [$0.line] }) + footer {
            content += line
            content += lineEnd
        }
        // Such as the zeros that a crash of another program has left.
        return content.startsAsUTF16 ? "\u{FEFF}" + content : content
    }
}
