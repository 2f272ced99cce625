import DataFiles
import Model
import Platform
import Repositories
import SQLite
import UserData

/// With no song known, none can move or go, and each folder is written once. So three batches are under way at a time:
/// one gets its identities, the one before it is committed, and the albums of the one before that are worked out.
extension Indexer {
    private static let albumThread: WorkerPool = WorkerPool(name: "albums", priority: .low)

    func storeAsNewSongs(from queue: ReadingQueue, folderTimes: [URI: Int], context: ScanContext) async throws {
        try await userData.write { try IdentityRepository($0).dropContentIndex() }
        var registering: Task<IdentifiedBatch, any Error>?
        var planning: Task<AlbumChanges, any Error>?
        do {
            repeat {
                let batch = try await registering.take()?.value ?? IdentifiedBatch()
                if let contents = try queue.nextBatch() {
                    registering = Loop.spawnThrowing { [identityWriter] in try await identityWriter.register(contents) }
                }
                try await write(batch, folderTimes: folderTimes, context: context)
                if let albums = try await planning.take()?.value { try commit(albums) }
                guard !batch.contents.isEmpty else { continue }
                planning = Loop.spawnThrowing { [userData] in try await Self.planAlbums(userData, context: context) }
            } while registering != nil
            try await completeLookups()
            if let albums = try await planning.take()?.value { try commit(albums) }
        } catch {
            // No write to the user data may outlast the scan.
            _ = await (registering?.result, planning?.result)
            throw error
        }
    }

    /// Builds the indexes that a large scan has done without, in both databases at once.
    func completeLookups() async throws {
        let inUserData = Loop.spawnThrowing { [identityWriter] in try await identityWriter.completeContentIndex() }
        let inIndex = Result { try IndexWriter(database).completeLookups() }
        try await inUserData.value
        try inIndex.get()
    }

    private static func planAlbums(_ userData: UserDataStore, context: ScanContext) async throws -> AlbumChanges {
        let plan = try await albumThread.run {
            try context.readers.readUserData { userData in
                try context.readIndex { try AlbumPlan(folderLimit: .max, index: $0, userData: userData) }
            }
        }
        try await userData.write(plan.record)
        return plan.changes
    }
}
