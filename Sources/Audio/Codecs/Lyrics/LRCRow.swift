import Model
import Platform
import Text

/// One line of a text that may be LRC: `[01:02.50][02:10.00]words`, a header such as `[ar:Name]`, or plain words.
struct LRCRow {
    /// No stamp is longer, with its brackets.
    private static let stampLimit: Int = 20

    let whole: Bytes
    private(set) var stamps: [TimeSpan] = []
    private var wordsStart: Int = 0

    init(_ line: Bytes) {
        whole = line.trimmed
        while let (time, end) = Self.stamp(in: whole, at: wordsStart, from: "[", to: "]") {
            stamps.append(time)
            wordsStart = end
            while whole.byte(at: wordsStart) == " " { wordsStart += 1 }
        }
    }

    /// Whether it has words without a stamp. A note in brackets, such as `[Chorus]`, is not words.
    var isUntimedWords: Bool { stamps.isEmpty && !whole.isEmpty && !(whole.hasPrefix("[") && whole.hasSuffix("]")) }

    /// The name is in lower case.
    var header: (name: Bytes, value: Bytes)? {
        guard stamps.isEmpty, whole.hasSuffix("]"),
            let (name, value) = whole.removing(prefix: "[")?.droppingLast(1).cut(at: ":")
        else { return nil }
        return (name.trimmed.lowercasedASCII, value.trimmed)
    }

    /// The line without its stamps, and without those that time single words.
    var words: Bytes {
        var words = Bytes()
        var offset = wordsStart
        while offset < whole.count {
            if let (_, end) = Self.stamp(in: whole, at: offset, from: "<", to: ">")
                ?? Self.stamp(in: whole, at: offset, from: "[", to: "]")
            {
                offset = end
                if words.last == UInt8(ascii: " "), whole.byte(at: offset) == " " { offset += 1 }
            } else {
                words.append(whole[offset])
                offset += 1
            }
        }
        return words.printable(limit: Tags.valueLimit).trimmed
    }

    private static func stamp(in line: Bytes, at offset: Int, from opening: Bytes, to closing: Unicode.Scalar) -> (
        time: TimeSpan, end: Int
    )? {
        guard line.matches(opening, at: offset),
            let (inside, _) = line.part(from: offset + 1, count: stampLimit).cut(at: closing),
            let time = time(inside.trimmed)
        else { return nil }
        return (time, offset + inside.count + 2)
    }

    /// Reads `mm:ss`, `mm:ss.f`, `hh:mm:ss.f`, and `mm:ss:ff` with hundredths.
    private static func time(_ text: Bytes) -> TimeSpan? {
        let (clock, decimals) = text.replacing(",", with: ".").cut(at: ".") ?? (text, "")
        var fields = clock.pieces(between: ":")
        let fraction = fields.count == 3 && clock == text ? fields.removeLast() : decimals
        guard (2...3).contains(fields.count), fraction.allSatisfy(\.isDigit),
            fields.allSatisfy({ (1...4).contains($0.count) && $0.allSatisfy(\.isDigit) })
        else { return nil }
        let seconds = fields.reduce(0) { $0 * 60 + ($1.leadingInteger ?? 0) }
        return .seconds(seconds) + .milliseconds((fraction + "000").first(3).leadingInteger ?? 0)
    }
}
