import Model
import Platform

/// One saved change of a queue. It replaces what lies between the two untouched ends, so that a small edit of a long
/// queue is a small write.
public struct QueueEdit: Sendable {
    /// How many entries at the front stay as they are.
    public let keptFront: Int
    /// How many entries at the back stay as they are.
    public let keptBack: Int
    /// The entries between them, as `QueueCoding` packs them.
    let packedEntries: Bytes

    public init(keptFront: Int, keptBack: Int, entries: QueueEntries) {
        self.keptFront = keptFront
        self.keptBack = keptBack
        packedEntries = QueueCoding.encode(entries)
    }

    var replacesWholeQueue: Bool { keptFront == 0 && keptBack == 0 }
}
