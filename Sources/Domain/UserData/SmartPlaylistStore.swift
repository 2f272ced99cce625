import Model
import Platform
import Repositories

/// The queries of the smart playlists.
public struct SmartPlaylistStore: Sendable {
    private let userData: UserDataStore

    public init(userData: UserDataStore) { self.userData = userData }

    public func all() async throws -> [SmartPlaylist] {
        try await userData.read { try SmartPlaylistRepository($0).all() }
    }

    /// Deletes one, saves one, or does both in one transaction.
    public func replace(_ name: Bytes, with playlist: SmartPlaylist?) async throws {
        try await userData.write { database in
            try SmartPlaylistRepository(database).delete(name)
            if let playlist { try SmartPlaylistRepository(database).save(playlist) }
        }
    }
}
