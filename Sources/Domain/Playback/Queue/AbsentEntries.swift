import Model
import Platform

/// The entries of a queue whose songs have vanished. Clients do not see them, but each keeps its place for a return.
///
/// The saved queue has them among the others, so a song's vanishing and return change nothing that is saved.
struct AbsentEntries: Sendable {
    struct Item: Sendable {
        /// How many visible entries come before it.
        var place: Int
        var entry: QueueEntry
    }

    /// In the queue's order.
    var items: [Item] = []

    /// How many of them come before the visible entry at this position.
    func count(before position: Int) -> Int { items.indices.endOfRun { items[$0].place <= position } }

    /// Follows a change in which `newCount` visible entries took the place of those in `old`.
    /// Returns the indices of the items that lay between those. What is appended goes after all items.
    mutating func follow(replacing old: Range<Int>, with newCount: Int, isAppending: Bool) -> Range<Int> {
        let end = isAppending ? items.count : count(before: old.upperBound - 1)
        let inner = min(count(before: old.lowerBound), end)..<end
        guard newCount != old.count else { return inner }
        for index in inner { items[index].place = old.lowerBound }
        for index in end..<items.count { items[index].place += newCount - old.count }
        return inner
    }

    /// Visits these visible entries and these items together, in the queue's order. An item has no position.
    func forEachEntry(
        _ visible: Slice<QueueEntries>, with indices: Range<Int>, _ visit: (QueueEntry, _ position: Int?) -> Void
    ) {
        var waiting = items[indices]
        for position in visible.indices {
            while let item = waiting.first, item.place <= position { visit(waiting.removeFirst().entry, nil) }
            visit(visible[position], position)
        }
        for item in waiting { visit(item.entry, nil) }
    }

    /// A part of the queue as it is saved.
    func merging(_ visible: Slice<QueueEntries>, with indices: Range<Int>) -> QueueEntries {
        if indices.isEmpty && visible.count == visible.base.count { return visible.base }
        var merged: [QueueEntry] = []
        forEachEntry(visible, with: indices) { entry, _ in merged.append(entry) }
        return QueueEntries(merged)
    }
}
