import Model

/// An entry of the queue, with the position that it had when the client asked.
struct QueueRow: Sendable {
    let position: Int
    let entry: QueueEntry
}

/// The part of a queue that a reply shows. A few rows are copied. Many are made as they are written, from entries that
/// are shared with the queue until it changes.
struct QueueRows: Sequence {
    private static let fewRows: Int = 1000

    /// How many entries it keeps in memory.
    let heldCount: Int
    private let rows: AnySequence<QueueRow>

    init(at positions: some Sequence<Int>, of entries: [QueueEntry]) {
        let all = positions.lazy.map { QueueRow(position: $0, entry: entries[$0]) }
        let first = Array(all.prefix(Self.fewRows + 1))
        let isFew = first.count <= Self.fewRows
        heldCount = isFew ? first.count : entries.count
        rows = isFew ? AnySequence(first) : AnySequence(all)
    }

    func makeIterator() -> AnyIterator<QueueRow> { rows.makeIterator() }
}
