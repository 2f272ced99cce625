import Compression
import Model
import Platform

/// Why one of MPD's files could not be read to its end.
struct Damage: Error, CustomStringConvertible {
    let description: String

    init(_ description: String) { self.description = description }
}

/// The lines of one of MPD's text files, compressed or not.
enum Lines {
    private static let lineLimit: Int = 1 << 20
    /// Five million songs fit.
    private static let textLimit: Int = 2 << 30

    /// A last line without its line feed was cut short, and is not visited.
    static func read(_ data: Bytes, visit: (Bytes) throws -> Void) throws {
        var (unfinished, total) = (Bytes(), 0)
        func take(_ piece: Bytes) throws {
            total += piece.count
            guard total <= textLimit else { throw Damage("it holds more than \(textLimit) bytes") }
            let text = unfinished.isEmpty ? piece : unfinished + piece
            let lineFeed: Bytes = "\n"
            var start = 0
            while let end = text.offset(of: lineFeed, from: start) {
                let length = end - start - (text.byte(at: end - 1) == "\r" ? 1 : 0)
                guard length <= lineLimit else { throw Damage("a line is too long") }
                if length > 0 { try visit(text.part(from: start, count: length)) }
                start = end + 1
            }
            unfinished = text.part(from: start)
            guard unfinished.count <= lineLimit else { throw Damage("a line is too long") }
        }
        if Gzip.isCompressed(data) { try Gzip.expand(data, into: take) } else { try take(data) }
        guard unfinished.isEmpty else { throw Damage("it ends within a line") }
    }
}

extension Bytes {
    /// The two sides of `name: value`. The value is empty if there is no colon.
    var field: (name: Bytes, value: Bytes) {
        guard let (name, rest) = cut(at: ":") else { return (self, "") }
        return (name, rest.byte(at: 0) == " " ? rest.part(from: 1) : rest)
    }

    /// Seconds since 1970, up to the last year that has four digits.
    var unixTime: Int? { integer.flatMap { (1..<253_402_300_800).contains($0) ? $0 : nil } }

    /// From seconds with a fraction.
    var milliseconds: Int? { number.flatMap { (0..<1e9).contains($0) ? Int(($0 * 1000).rounded()) : nil } }

    /// Whether a reply can carry this text unchanged.
    var fitsALine: Bool { count <= Tags.valueLimit && !hasLineBreak && !array.contains(0) }

}

extension URI {
    var isSongURI: Bool { !isRoot && bytes.fitsALine && isConfined }
}
