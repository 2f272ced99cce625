import Model
import Repositories

/// Collects one queue's unsaved changes: as small edits on top of the saved ones, or else as the whole queue.
struct QueueJournal: Sendable {
    /// What one edit costs to keep and to replay, counted in entries.
    private static let editOverhead: Int = 50

    /// Nil if the whole queue is to be saved.
    private var unsaved: [QueueEdit]?
    /// The cost of replaying all edits, saved or not.
    private var length: Int = 0

    /// The journal of a queue of which nothing is saved.
    init() {}

    /// The journal of a queue that has just been loaded.
    init(of saved: SavedQueue) {
        unsaved = []
        length = saved.replayedEntryCount + saved.editCount * Self.editOverhead
    }

    /// Notes that the `count` entries between the two kept ends are new.
    mutating func record(keptFront: Int, count: Int, keptBack: Int, entries: () -> QueueEntries) {
        guard unsaved != nil else { return }
        length += count + Self.editOverhead
        // Start-up replays every edit, so a long journal is replaced by the whole queue.
        let isTooLong = length > 3 * (keptFront + count + keptBack) + 100 * Self.editOverhead
        if isTooLong || keptFront + keptBack == 0 {
            unsaved = nil
        } else {
            unsaved?.append(QueueEdit(keptFront: keptFront, keptBack: keptBack, entries: entries()))
        }
    }

    /// The edits that bring the saved queue up to date.
    mutating func takeEdits(wholeQueue: () -> QueueEntries) -> [QueueEdit] {
        defer { unsaved = [] }
        if let unsaved { return unsaved }
        let entries = wholeQueue()
        length = entries.count
        return [QueueEdit(keptFront: 0, keptBack: 0, entries: entries)]
    }
}
