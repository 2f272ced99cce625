import Model

/// An entry of the queue, with the position that it had when the client asked.
struct QueueRow: Sendable {
    let position: Int
    let entry: QueueEntry
}

/// The part of a queue that a reply shows. A few rows are copied. Many are made as they are written, from entries that
/// are shared with the queue until it changes.
struct QueueRows<Positions: Sequence<Int>>: Sequence, IteratorProtocol {
    private static var fewRows: Int { 1000 }

    private var few: ArraySlice<QueueRow> = []
    /// Nil if the rows are few.
    private var positions: Positions.Iterator?
    private var entries: QueueEntries = QueueEntries()

    init(at positions: Positions, of entries: QueueEntries) {
        let first = positions.prefix(Self.fewRows + 1).map { QueueRow(position: $0, entry: entries[$0]) }
        if first.count <= Self.fewRows {
            few = first[...]
        } else {
            self.positions = positions.makeIterator()
            self.entries = entries
        }
    }

    /// How many entries it keeps in memory.
    var heldCount: Int { few.count + entries.count }

    mutating func next() -> QueueRow? {
        guard let position = positions?.next() else { return few.popFirst() }
        return QueueRow(position: position, entry: entries[position])
    }
}
