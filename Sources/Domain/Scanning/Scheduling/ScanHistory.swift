import DataFiles
import Model
import Platform
import Repositories

/// What earlier runs of the server have left for this one to do.
struct ScanHistory {
    /// The sources that no scan has gone through to the end, or none in the present way of reading.
    let unscanned: Set<URI>
    /// Whether a job was cut short, an upgrade has left work, or the index has songs of a source that is gone.
    let needsTidying: Bool

    @Loop init(of sources: [Source], readers: DatabaseReaders) throws {
        unscanned = try readers.lookUpInIndex { index in
            Set(
                try sources.filter { try ScanRepository(index).lastScan(of: $0) == nil }.map(\.name)
                    + ScanRepository(index).staleSources())
        }
        let indexed = try readers.lookUpInIndex { try ScanRepository($0).scannedSources() }
        let openBatches = (try? readers.lookUpInUserData { try IdentityRepository($0).openBatchCount() }) ?? 0
        let displacements = (try? readers.lookUpInUserData { try FormerURIRepository($0).displacements() }) ?? [:]
        let arePlaylistsStale =
            (try? readers.lookUpInUserData { try MetadataTable($0).value(.arePlaylistsStale) }) != nil
        let hasUngrouped = try readers.lookUpInIndex { try !AlbumRepository($0).ungrouped(limit: 1).folders.isEmpty }
        let hasCorrections = (try? readers.lookUpInUserData { try CorrectionRepository($0).unapplied(limit: 1) }) != nil
        let hasUnfinishedTables = try readers.lookUpInIndex { try IndexWriter($0).hasUnfinishedTables() }
        let lacksContentIndex =
            (try? readers.lookUpInUserData { try IdentityRepository($0).hasContentIndex() }) == false
        needsTidying =
            hasUnfinishedTables || lacksContentIndex || hasUngrouped || hasCorrections || arePlaylistsStale
            || openBatches > 0
            || !displacements.isEmpty
            || !Set(indexed).isSubset(of: sources.map(\.name))
    }
}
