import DataFiles
import Model
import Platform
import Repositories
import SQLite
import UserData

/// The end of a job that has changed songs: makes the identities agree with the index, and settles who stands in for whom.
/// Each step can be taken again, so after a crash the next job finishes the work.
struct Reconciler {
    /// Transactions are short, so that a change to the queue never waits long for its turn.
    private static let songsPerTransaction: Int = 500
    /// After more changes than this, looking at every missing song is quicker than finding those that they concern.
    private static let fewChanges: Int = 1000

    let userData: UserDataStore
    let context: ScanContext
    /// The songs with higher ids are the job's own.
    let knownBeforeJob: SongID
    /// The other songs that the job has written or removed. Those that change here are added.
    var touched: Set<SongID>
    /// The songs whose date added may no longer be the index's.
    private(set) var misdated: Set<SongID> = []

    /// `needsRepair` tells that a batch has not reached the index, because of a crash or a full disk.
    mutating func run(needsRepair: Bool) async throws {
        if needsRepair {
            let repair = try context.readIndex { try IdentityRepair(index: $0, context: context) }
            try await userData.write { try repair.apply(to: IdentityRepository($0)) }
            touched.formUnion(repair.songs)
            misdated.formUnion(repair.misdated)
        }
        // Songs that have returned come first, since each may become an heir itself.
        // Then the latest, so that a rip has found its own heir before the song that it replaced asks.
        let unsettled = try context.readers.readUserData { database in
            try HeirRepository(database).returned() + missingSongs(in: database, all: needsRepair).sorted(by: >)
        }
        for start in stride(from: 0, to: unsettled.count, by: Self.songsPerTransaction) {
            let ids = unsettled[start...].prefix(Self.songsPerTransaction)
            let changed = try await userData.write { [context] database in
                try context.readIndex { try ids.flatMap(Succession(userData: database, index: $0).settle) }
            }
            touched.formUnion(changed)
            misdated.formUnion(changed)
        }
    }

    /// The missing songs that share their audio or their path with one that has changed, or that it stands in for.
    private func missingSongs(in userData: Database, all: Bool) throws -> Set<SongID> {
        let identities = IdentityRepository(userData)
        let newNumbers = stride(from: try identities.highestID().number, to: knownBeforeJob.number, by: -1)
        let isFew = touched.count + newNumbers.underestimatedCount <= Self.fewChanges
        guard isFew, !all else { return Set(try identities.missing()) }
        let changed = try (touched + newNumbers.map { SongID($0) }).compactMap(identities.identity)
        let withTheirAudio = try Set(changed.map(\.signature.audioHash)).flatMap(identities.missing(audioHash:))
        let fromTheirPaths = try changed.map(\.uri).flatMap(identities.missing(from:))
        return try HeirRepository(userData).withPredecessors(Set(withTheirAudio + fromTheirPaths))
    }
}

extension LibraryChanges {
    /// What has become of these songs, and of all that they stand in for.
    init(of songs: Set<SongID>, heirs: HeirRepository) throws {
        self.init()
        for id in try heirs.withPredecessors(songs) {
            if try heirs.successor(of: id) == nil { removed.insert(id) } else { altered.insert(id) }
        }
    }
}
