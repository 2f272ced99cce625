import Model
import Platform

/// A queue that is put together from its saved edits.
public struct SavedQueue: Sendable {
    public private(set) var entries: QueueEntries = QueueEntries()
    public private(set) var editCount: Int = 0
    /// How many entries all of the edits have held.
    public private(set) var replayedEntryCount: Int = 0

    /// Replaces what lies between the two kept ends.
    mutating func apply(keptFront: Int, keptBack: Int, entries new: [QueueEntry]) {
        let start = keptFront.clamped(to: 0...entries.count)
        let end = entries.count - keptBack.clamped(to: 0...entries.count - start)
        entries.replace(start..<end, with: new)
        editCount += 1
        replayedEntryCount += new.count
    }
}
