import Platform

/// The lines of a text file in UTF-8, whatever byte-order mark, UTF-16 and line ends it has. They are made one by one.
/// Lines in a legacy encoding are left as they are, since they may name files byte for byte.
public struct TextLines: Sequence, IteratorProtocol {
    private let text: Bytes
    private let lineEnd: Bytes
    /// Where the next line starts.
    private var start: Int = 0

    fileprivate init(_ content: Bytes) {
        text = content.startsAsUTF16 ? content.fromUTF16(isBigEndian: content[0] == 0) : content
        lineEnd = text.includes("\n") ? "\n" : "\r"
    }

    /// All of them, with a line feed between each two.
    public var joined: Bytes {
        var text = Bytes()
        for (index, line) in enumerated() {
            if index > 0 { text.append(UInt8(ascii: "\n")) }
            text += line
        }
        return text
    }

    public mutating func next() -> Bytes? {
        // Files that were joined have a mark at the start of each part.
        if text.matches(.byteOrderMark, at: start) { start += Bytes.byteOrderMark.count }
        guard start < text.count else { return nil }
        var end = text.offset(of: lineEnd, from: start) ?? text.count
        let first = exchange(&start, with: end + 1)
        while end > first, text[end - 1] == UInt8(ascii: "\r") { end -= 1 }
        return text.part(from: first, count: end - first)
    }
}

extension Bytes {
    public var textLines: TextLines { TextLines(self) }
}
