import Platform

/// The lines of a text file in UTF-8, whatever byte-order mark, UTF-16 and line ends it has. They are made one by one.
/// Lines in a legacy encoding are left as they are, since they may name files byte for byte.
public struct TextLines: Sequence, IteratorProtocol {
    private var rest: ArraySlice<UInt8>
    private let lineEnd: UInt8

    fileprivate init(_ content: Bytes) {
        let text = content.startsAsUTF16 ? content.fromUTF16(isBigEndian: content[0] == 0) : content
        rest = text.array[...]
        lineEnd = UInt8(ascii: text.includes("\n") ? "\n" : "\r")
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
        if rest.starts(with: Bytes.byteOrderMark) { rest = rest.dropFirst(Bytes.byteOrderMark.count) }
        guard !rest.isEmpty else { return nil }
        var line = rest.prefix { $0 != lineEnd }
        rest = rest.dropFirst(line.count + 1)
        while line.last == UInt8(ascii: "\r") { line = line.dropLast() }
        return line.isEmpty ? Bytes() : Bytes(line)
    }
}

extension Bytes {
    public var textLines: TextLines { TextLines(self) }
}
