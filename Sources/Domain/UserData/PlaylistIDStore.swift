import Model
import Platform
import Repositories

/// The ids of playlists. One gets its id when that is first asked for, since other programs make playlists too.
public struct PlaylistIDStore: Sendable {
    private let userData: UserDataStore

    public init(userData: UserDataStore) { self.userData = userData }

    /// `modified` counts as the time of creation of a playlist that has no id yet.
    public func record(of name: Bytes, modified: Int) async throws -> (id: PlaylistID, created: Int) {
        if let known = try await userData.read({ try PlaylistIDRepository($0).record(of: name) }) { return known }
        try await userData.write { try PlaylistIDRepository($0).add(name, created: modified) }
        return try await record(of: name, modified: modified)
    }

    public func name(of id: PlaylistID) async throws -> Bytes? {
        try await userData.read { try PlaylistIDRepository($0).name(of: id) }
    }

    /// Keeps a playlist's id with it when it is renamed, and retires the id when it is deleted.
    public func playlist(_ name: Bytes, became newName: Bytes?) async throws {
        guard try await userData.read({ try PlaylistIDRepository($0).record(of: name) }) != nil else { return }
        try await userData.write { database in
            let ids = PlaylistIDRepository(database)
            if let newName { try ids.rename(name, to: newName) } else { try ids.delete(name) }
        }
    }
}
