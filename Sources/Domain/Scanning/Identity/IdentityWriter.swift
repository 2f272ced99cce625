import Model
import Platform
import Repositories
import SQLite
import UserData

/// Writes identities, which reach the disk before the index refers to them, so that it never names a song they lack.
struct IdentityWriter: Sendable {
    /// Transactions are short, so that a change to the queue never waits long for its turn.
    private static let usualSongsPerTransaction: Int = 500
    /// But each rewrites pages all over the index of audio hashes, so they grow with the batch and the library.
    private static let transactionsPerLargeBatch: Int = 4

    let userData: UserDataStore
    /// The highest id that existed when the job began.
    let knownBeforeJob: SongID

    /// Notes that the identities may disagree with the index, until `Reconciler` says that they do not.
    func openBatch() async throws {
        try await userData.write { database in
            let identities = IdentityRepository(database)
            try identities.setOpenBatchCount(identities.openBatchCount() &+ 1)
            if knownBeforeJob != .unknown { try MetadataTable(database).set(.arePlaylistsStale, to: 1) }
        }
    }

    /// Makes the index that a first scan has dropped, if it is missing.
    func completeContentIndex() async throws {
        guard try await !userData.read({ try IdentityRepository($0).hasContentIndex() }) else { return }
        try await userData.write { try IdentityRepository($0).createContentIndex() }
    }

    /// Opens a batch, and gives each new or changed file its identity.
    /// `matches` has the known song that each of them is. Without it, no song is known at all.
    func register(_ contents: [FolderContent], as matches: [Identity?]? = nil) async throws -> IdentifiedBatch {
        var batch = IdentifiedBatch(contents: contents)
        guard !contents.isEmpty else { return batch }
        try await openBatch()
        let files = contents.freshFiles
        let songsPerTransaction = max(Self.usualSongsPerTransaction, files.count / Self.transactionsPerLargeBatch)
        for start in stride(from: 0, to: files.count, by: songsPerTransaction) {
            let indices = files.indices[start...].prefix(songsPerTransaction)
            batch.identities += try await userData.write { database in
                try indices.map { index in
                    if let matches {
                        try FormerURIRepository(database).recordArrival(of: matches[index]?.id, at: files[index].uri)
                    }
                    return try save(files[index], as: matches?[index], in: database)
                }
            }
        }
        try await userData.synchronize()
        return batch
    }

    /// Updates the known song that the file is, or else creates one.
    private func save(_ file: IdentityMatcher.File, as known: Identity?, in database: Database) throws
        -> AssignedIdentity
    {
        let identities = IdentityRepository(database)
        guard let known else {
            let now = Time.now
            let id = try identities.create(
                uri: file.uri, added: now, signature: file.signature, knownBefore: knownBeforeJob)
            return AssignedIdentity(id: id, added: now)
        }
        let namesake = known.uri == file.uri && !known.isMissing ? nil : try identities.present(at: file.uri)
        try identities.update(known, uri: file.uri, signature: file.signature)
        if let namesake, namesake.signature == .unknown { try fold(namesake, into: known.id, at: file, in: database) }
        return AssignedIdentity(id: known.id, added: known.added)
    }

    /// What was taken over from MPD by its path alone has proved to be a known song that has moved there.
    /// Its stickers are the newer ones, and the song stands in for it in the queue.
    private func fold(_ placeholder: Identity, into song: SongID, at file: IdentityMatcher.File, in database: Database)
        throws
    {
        let stickers = StickerRepository(database)
        for sticker in try stickers.stickers(on: .song(placeholder.id)) {
            try stickers.set(sticker.name, to: sticker.value, on: .song(song))
        }
        try IdentityRepository(database).update(placeholder, uri: file.uri, signature: file.signature)
        try IdentityRepository(database).markMissing(placeholder.id, from: file.uri)
        _ = try HeirRepository(database).setHeir(of: placeholder, to: song)
    }
}
