import Model
import Platform

/// A queue that is put together from its saved edits.
public struct SavedQueue: Sendable {
    /// An edit moves the entries of one piece and not of the whole queue, so a long journal is quick to replay.
    private static let pieceLength: Int = 1024

    public private(set) var editCount: Int = 0
    /// How many entries all of the edits have held.
    public private(set) var replayedEntryCount: Int = 0

    private var pieces: [[QueueEntry]] = []
    private var count: Int = 0

    public var entries: [QueueEntry] {
        var entries: [QueueEntry] = []
        entries.reserveCapacity(count)
        for piece in pieces { entries += piece }
        return entries
    }

    /// Replaces what lies between the two kept ends.
    mutating func apply(keptFront: Int, keptBack: Int, entries new: [QueueEntry]) {
        let start = keptFront.clamped(to: 0...count)
        let end = count - keptBack.clamped(to: 0...count - start)
        let first = locate(start)
        let last = locate(end)
        var joined = pieces.isEmpty ? [] : Array(pieces[first.piece][..<first.offset])
        joined += new
        if !pieces.isEmpty { joined += pieces[last.piece][last.offset...] }
        pieces.replaceSubrange((first.piece..<last.piece + 1).clamped(to: pieces.indices), with: Self.split(joined))

        count += new.count - (end - start)
        editCount += 1
        replayedEntryCount += new.count
    }

    /// A position between two pieces counts as the end of the first.
    private func locate(_ position: Int) -> (piece: Int, offset: Int) {
        var offset = position
        var piece = 0
        while piece < pieces.count - 1, offset > pieces[piece].count {
            offset -= pieces[piece].count
            piece += 1
        }
        return (piece, offset)
    }

    private static func split(_ entries: [QueueEntry]) -> [[QueueEntry]] {
        guard entries.count > 2 * pieceLength else { return entries.isEmpty ? [] : [entries] }
        return stride(from: 0, to: entries.count, by: pieceLength).map { Array(entries[$0...].prefix(pieceLength)) }
    }
}
