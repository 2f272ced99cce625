import Compression
import Platform

/// Reads the lines of one of MPD's text files, compressed or not.
struct LineReader {
    private static let lineLimit: Int = 1 << 20
    /// The most text in a file. Five million songs fit.
    private static let textLimit: Int = 2 << 30

    /// The start of a line whose end is in the next piece.
    private var unfinished: Bytes = Bytes()
    private var bytesRead: Int = 0

    /// Visits each line that is not empty. A last line without its line feed was cut short, and is not visited.
    static func read(_ data: Bytes, visit: (Bytes) throws -> Void) throws {
        var reader = LineReader()
        if Gzip.isCompressed(data) {
            try Gzip.expand(data) { try reader.take($0, visit: visit) }
        } else {
            try reader.take(data, visit: visit)
        }
        guard reader.unfinished.isEmpty else { throw CorruptFile("it ends within a line") }
    }

    private mutating func take(_ piece: Bytes, visit: (Bytes) throws -> Void) throws {
        bytesRead += piece.count
        guard bytesRead <= Self.textLimit else { throw CorruptFile("it holds more than \(Self.textLimit) bytes") }
        let text = unfinished.isEmpty ? piece : unfinished + piece
        let lineFeed: Bytes = "\n"
        var start = 0
        while let end = text.offset(of: lineFeed, from: start) {
            let endsInReturn = text.byte(at: end - 1) == "\r"
            let length = end - start - (endsInReturn ? 1 : 0)
            guard length <= Self.lineLimit else { throw CorruptFile("a line is too long") }
            if length > 0 { try visit(text.part(from: start, count: length)) }
            start = end + 1
        }
        unfinished = text.part(from: start)
        guard unfinished.count <= Self.lineLimit else { throw CorruptFile("a line is too long") }
    }
}
