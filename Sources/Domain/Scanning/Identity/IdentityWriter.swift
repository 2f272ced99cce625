import Model
import Platform
import Repositories
import UserData

/// Writes identities, which reach the disk before the index refers to them, so that it never names a song they lack.
struct IdentityWriter: Sendable {
    /// Transactions are short, so that a change to the queue never waits long for its turn.
    private static let usualSongsPerTransaction: Int = 500
    /// But each rewrites pages all over the index of audio hashes, so they grow with the batch and the library.
    private static let transactionsPerLargeBatch: Int = 4

    let userData: UserDataStore

    /// Notes that the identities may disagree with the index, until `Indexer.closeBatches` says that they do not.
    func openBatch() async throws {
        try await userData.write { database in
            let identities = IdentityRepository(database)
            try identities.setOpenBatchCount(identities.openBatchCount() &+ 1)
        }
    }

    /// Opens a batch, and gives each new or changed file its identity. Without `matches`, every file is a new song.
    func register(_ contents: [FolderContent], as matches: IdentityMatches? = nil) async throws -> IdentifiedBatch {
        var batch = IdentifiedBatch(contents: contents)
        guard !contents.isEmpty else { return batch }
        try await openBatch()
        let files = contents.freshFiles
        let songsPerTransaction = max(Self.usualSongsPerTransaction, files.count / Self.transactionsPerLargeBatch)
        for start in stride(from: 0, to: files.count, by: songsPerTransaction) {
            let indices = files.indices[start...].prefix(songsPerTransaction)
            batch.identities += try await userData.write { database in
                let identities = IdentityRepository(database)
                let now = Time.now
                return try indices.map { index -> AssignedIdentity? in
                    let hasMovedOn = matches?.vacantURIs.contains(files[index].uri) ?? false
                    if hasMovedOn { return nil }
                    return try Self.save(files[index], as: matches?.songByFile[index], in: identities, now: now)
                }
            }
        }
        if !files.isEmpty { try await userData.synchronize() }
        return batch
    }

    /// Updates the known song that the file is, or else creates one.
    private static func save(
        _ file: IdentityMatcher.File, as known: Identity?, in identities: IdentityRepository, now: Int
    ) throws -> AssignedIdentity {
        guard let known else {
            let id = try identities.create(uri: file.uri, added: now, signature: file.signature)
            return AssignedIdentity(id: id, added: now)
        }
        try identities.update(known, uri: file.uri, signature: file.signature)
        return AssignedIdentity(id: known.id, added: known.added)
    }
}
