import Model
import Platform
import Repositories
import UserData

/// Folders whose new and changed songs have their identities, in the order of their entries.
struct IdentifiedBatch: Sendable {
    typealias Identified = (id: SongID?, added: Int?)

    var contents: [FolderContent] = []
    /// Nil for a file that has moved on since it was read: a new identity there would be a rival to its real one.
    var identities: [Identified?] = []
}

/// Writes identities, which reach the disk before the index refers to them, so that it never names a song they lack.
struct IdentityWriter: Sendable {
    let userData: UserDataStore

    /// Until the index has caught up, the identities may disagree with it.
    func openBatch() async throws {
        try await userData.write { database in
            let identities = IdentityRepository(database)
            try identities.setOpenBatchCount(identities.openBatchCount() &+ 1)
        }
    }

    /// Without a verdict, every file is a new song.
    func register(_ contents: [FolderContent], as verdict: IdentityMatches? = nil) async throws
        -> IdentifiedBatch
    {
        var batch = IdentifiedBatch(contents: contents)
        guard !contents.isEmpty else { return batch }
        try await openBatch()
        let files = IdentityMatcher.files(in: contents)
        // Short, so that a change to the queue never waits long for its turn. But each rewrites pages all over the
        // index of audio hashes, so they grow with the batch, and thus with the library.
        let songsPerTransaction = max(500, files.count / 4)
        for start in stride(from: 0, to: files.count, by: songsPerTransaction) {
            batch.identities += try await userData.write { database in
                let (repository, now) = (IdentityRepository(database), Time.now)
                return try files.indices[start...].prefix(songsPerTransaction).map {
                    index -> IdentifiedBatch.Identified? in
                    let file = files[index]
                    guard verdict?.vacantPaths.contains(file.uri) != true else { return nil }
                    guard let match = verdict?.matches[index] else {
                        return (try repository.create(uri: file.uri, added: now, signature: file.signature), now)
                    }
                    try repository.update(match, uri: file.uri, signature: file.signature)
                    return (match.id, match.added)
                }
            }
        }
        if !files.isEmpty { try await userData.synchronize() }
        return batch
    }
}
