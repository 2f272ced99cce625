import Model
import Repositories

/// Decides how one queue's changes are saved: as a small edit on top of the earlier ones, or as the whole queue.
struct QueueJournal {
    /// What one edit costs to replay at start-up, counted in entries.
    private static let editOverhead: Int = 50

    /// The cost of replaying all that is saved. Nil if it is not known, as after a restart.
    private var length: Int?

    /// The edit that brings the saved queue up to date, given the ends that it has right.
    mutating func edit(of entries: [QueueEntry], keeping ends: Queue.SavedEnds) -> QueueEdit {
        let changed = entries[ends.front..<entries.count - ends.back]
        let lengthWithEdit = length.map { $0 + changed.count + Self.editOverhead } ?? .max
        // Start-up replays every edit, so a long journal is replaced by the whole queue.
        let isTooLong = lengthWithEdit > 3 * entries.count + 100 * Self.editOverhead
        if isTooLong || ends == .nothing {
            length = entries.count
            return QueueEdit(keptFront: 0, keptBack: 0, entries: entries[...])
        }
        length = lengthWithEdit
        return QueueEdit(keptFront: ends.front, keptBack: ends.back, entries: changed)
    }
}
