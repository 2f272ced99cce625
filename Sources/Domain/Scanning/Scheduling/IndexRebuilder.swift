import DataFiles
import Model
import Platform

/// Replaces an index that has proved damaged with an empty one, for a scan to fill.
@Loop final class IndexRebuilder {
    /// How often this is done in one run. A disk that damages every new index must not cause scans without end.
    private static let limit: Int = 3

    private let readers: DatabaseReaders
    private let indexer: Indexer
    private var count: Int = 0

    init(readers: DatabaseReaders, indexer: Indexer) {
        self.readers = readers
        self.indexer = indexer
    }

    /// Returns whether it did.
    func replaceIndexIfDamaged() async throws -> Bool {
        guard let damage = readers.indexDamage else { return false }
        guard count < Self.limit else {
            throw Failure(.system, "the index has been damaged again (\(damage)); check the disk, then restart")
        }
        DataFolder.logDamage(ofIndex: damage)
        try await indexer.replaceIndex(under: readers)
        count += 1
        return true
    }
}
