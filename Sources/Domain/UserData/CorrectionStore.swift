import Model
import Platform
import Repositories

/// The tags that are set in the library alone. The index takes a change up at the end of its next job.
public struct CorrectionStore: Sendable {
    private let userData: UserDataStore

    public init(userData: UserDataStore) { self.userData = userData }

    public func set(_ tag: Tag, to value: Bytes, in songs: [SongID]) async throws {
        try await userData.write { for song in songs { try CorrectionRepository($0).set(tag, to: value, in: song) } }
    }

    /// Takes back the correction of one tag, or of all.
    public func reset(_ tag: Tag?, in songs: [SongID]) async throws {
        try await userData.write { for song in songs { try CorrectionRepository($0).reset(tag, in: song) } }
    }
}
