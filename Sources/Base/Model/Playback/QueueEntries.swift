import Platform

/// The entries of a queue. They lie in pieces, so that an edit moves those of one piece and not a million.
/// A copy shares all pieces, and later all that an edit has not touched.
public struct QueueEntries: Sendable, RandomAccessCollection, MutableCollection {
    /// An edit splits a piece that has more than twice this many entries, and joins one with less than a quarter to the next.
    private static let pieceLength: Int = 512

    /// None is empty.
    private var pieces: [[QueueEntry]] = []
    /// The position after each piece.
    private var ends: [Int] = []

    public init() {}

    public init(_ entries: [QueueEntry]) { replace(0..<0, with: entries) }

    public var startIndex: Int { 0 }
    public var endIndex: Int { ends.last ?? 0 }

    public subscript(position: Int) -> QueueEntry {
        get {
            let piece = piece(holding: position)
            return pieces[piece][position - start(of: piece)]
        }
        set {
            let piece = piece(holding: position)
            pieces[piece][position - start(of: piece)] = newValue
        }
    }

    /// Goes through them without a search for each.
    public func makeIterator() -> FlattenSequence<[[QueueEntry]]>.Iterator { pieces.joined().makeIterator() }

    /// By position. Unlike the subscript, this is quick to read in any order.
    public var priorities: [UInt8] { pieces.flatMap { $0.lazy.map(\.priority) } }

    public func position(of id: EntryID) -> Int? {
        for (piece, entries) in pieces.enumerated() {
            if let offset = entries.firstIndex(where: { $0.id == id }) { return start(of: piece) + offset }
        }
        return nil
    }

    /// Puts `new` in place of the entries in the range.
    public mutating func replace(_ range: Range<Int>, with new: [QueueEntry]) {
        guard !pieces.isEmpty else { return replacePieces(0..<0, with: Self.split(new)) }
        let first = piece(holding: Swift.min(range.lowerBound, count - 1))
        var last = piece(holding: Swift.min(range.upperBound, count - 1))
        var joined = Array(pieces[first][..<(range.lowerBound - start(of: first))])
        joined += new
        joined += pieces[last][(range.upperBound - start(of: last))...]
        if joined.count < Self.pieceLength / 4, last + 1 < pieces.count {
            last += 1
            joined += pieces[last]
        }
        replacePieces(first..<last + 1, with: Self.split(joined))
    }

    private static func split(_ entries: [QueueEntry]) -> [[QueueEntry]] {
        guard entries.count > 2 * pieceLength else { return entries.isEmpty ? [] : [entries] }
        return stride(from: 0, to: entries.count, by: pieceLength).map { Array(entries[$0...].prefix(pieceLength)) }
    }

    private mutating func replacePieces(_ old: Range<Int>, with new: [[QueueEntry]]) {
        let oldEnd = start(of: old.upperBound)
        var end = start(of: old.lowerBound)
        let newEnds = new.map { piece in
            end += piece.count
            return end
        }
        let growth = end - oldEnd
        for piece in old.upperBound..<ends.count { ends[piece] += growth }
        pieces.replaceSubrange(old, with: new)
        ends.replaceSubrange(old, with: newEnds)
    }

    private func start(of piece: Int) -> Int { piece == 0 ? 0 : ends[piece - 1] }

    private func piece(holding position: Int) -> Int { ends.indices.endOfRun { ends[$0] <= position } }
}
