import Model
import Platform
import Repositories

/// Keeps what scans have done to songs' paths, until the stored playlists have been told.
public struct DisplacementStore: Sendable {
    private let userData: UserDataStore
    private let gate: Gate = Gate(limits: [1])

    public init(userData: UserDataStore) { self.userData = userData }

    /// Hands `tell` the song that each such path used to mean, and then forgets them. Calls take turns.
    @Loop public func settle(_ tell: ([URI: SongPin]) async throws -> Void) async throws {
        try await gate.pass { try await settleInTurn(tell) }
    }

    /// Calls `rewrite` if songs may have moved since it last returned.
    @Loop public func settleMoves(_ rewrite: () async throws -> Void) async throws {
        guard try await userData.read({ try MetadataTable($0).value(.arePlaylistsStale) }) != nil else { return }
        try await gate.pass(rewrite)
        try await userData.write { try MetadataTable($0).set(.arePlaylistsStale, to: nil) }
    }

    private func settleInTurn(_ tell: ([URI: SongPin]) async throws -> Void) async throws {
        let displaced = try await userData.read { try FormerURIRepository($0).displacements() }
        guard !displaced.isEmpty else { return }
        let pins = try await userData.read { database in
            var pins: [URI: SongPin] = [:]
            // A path whose new song stands in for the old one still means the same.
            for (uri, id) in displaced where try HeirRepository(database).successor(of: id)?.uri != uri {
                let audioHash = try IdentityRepository(database).identity(id)?.signature.audioHash
                pins[uri] = audioHash.map { SongPin(song: id, audioHash: $0) }
            }
            return pins
        }
        if !pins.isEmpty { try await tell(pins) }
        try await userData.write { database in
            for uri in displaced.keys { try FormerURIRepository(database).forgetDisplacement(at: uri) }
        }
    }
}
