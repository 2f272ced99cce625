import DataFiles
import Model
import Platform
import Repositories
import SQLite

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
        let isIndexUntidy = try readers.lookUpInIndex { try Self.hasWork(inIndex: $0, of: sources) }
        let isUserDataUntidy = (try? readers.lookUpInUserData(Self.hasWork(inUserData:))) ?? false
        needsTidying = isIndexUntidy || isUserDataUntidy
    }

    private static func hasWork(inIndex index: Database, of sources: [Source]) throws -> Bool {
        let hasUnfinishedTables = try IndexWriter(index).hasUnfinishedTables()
        let hasUngroupedSongs = try !AlbumRepository(index).ungrouped(limit: 1).folders.isEmpty
        let hasFormerSource = try !Set(ScanRepository(index).scannedSources()).isSubset(of: sources.map(\.name))
        return hasUnfinishedTables || hasUngroupedSongs || hasFormerSource
    }

    private static func hasWork(inUserData userData: Database) throws -> Bool {
        let hasOpenBatches = try IdentityRepository(userData).openBatchCount() > 0
        let lacksContentIndex = try !IdentityRepository(userData).hasContentIndex()
        let hasUnappliedCorrections = try CorrectionRepository(userData).unapplied(limit: 1) != nil
        let hasDisplacedSongs = try !FormerURIRepository(userData).displacements().isEmpty
        let arePlaylistsStale = try MetadataTable(userData).value(.arePlaylistsStale) != nil
        return hasOpenBatches || lacksContentIndex || hasUnappliedCorrections || hasDisplacedSongs || arePlaylistsStale
    }
}
