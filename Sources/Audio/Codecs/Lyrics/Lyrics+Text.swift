import Model
import Platform
import Text

/// Lyrics as text, which is plain or has the time stamps of LRC.
extension Lyrics {
    /// The most bytes of a text.
    public static let sizeLimit: Int = 1 << 20
    static let lineLimit: Int = 20_000
    /// What LRC's header lines are called. Others, such as `[Chorus: Ann]`, are part of the words.
    private static let headerNames: Set<Bytes> = [
        "al", "ar", "au", "by", "encoding", "id", "la", "lang", "length", "lr", "offset", "re", "ti", "tool", "ve", "#",
    ]

    /// From the bytes of a file, in any encoding that a playlist may have.
    public init(file content: Bytes, text: TextDecoder = TextDecoder()) throws {
        try self.init(text: text.decode(content.textLines.joined))
    }

    /// From UTF-8.
    init(text: Bytes) throws {
        var rows: [LRCRow] = []
        var offset: TimeSpan = .zero
        var count = 0
        for line in text.textLines {
            let row = LRCRow(line)
            if let (name, value) = row.header, Self.headerNames.contains(name) {
                if name == "offset" { offset = .seconds((value.number ?? 0) / 1000) }
                continue
            }
            count += max(1, row.stamps.count)
            guard count <= Self.lineLimit else {
                throw Failure(.argument, "The lyrics have more than \(Self.lineLimit) lines")
            }
            rows.append(row)
        }
        // Plain lyrics may note the time of a solo.
        let stampedCount = rows.count { !$0.stamps.isEmpty }
        let isTimed = 2 * stampedCount > rows.count(where: \.isUntimedWords)
        self.init(lines: isTimed ? Self.timedLines(rows, earlierBy: offset) : Self.plainLines(rows))
    }

    /// Words without a stamp, such as a translation, go with the line above them.
    private static func timedLines(_ rows: [LRCRow], earlierBy offset: TimeSpan) -> [Line] {
        var timed: [(start: TimeSpan, text: Bytes)] = []
        for row in rows {
            let stamps = row.isUntimedWords ? timed.suffix(1).map(\.start) : row.stamps
            let words = row.words
            timed += stamps.map { ($0, words) }
        }
        return timed.sorted { $0.start < $1.start }.map { Line(start: max(.zero, $0.start - offset), text: $0.text) }
    }

    private static func plainLines(_ rows: [LRCRow]) -> [Line] {
        var lines = rows.map(\.whole).drop(while: \.isEmpty)
        while lines.last?.isEmpty == true { lines.removeLast() }
        return lines.map { Line(start: nil, text: $0.printable(limit: Tags.valueLimit)) }
    }
}
