import Model
import Repositories

/// Keeps the mounts, settings and picks that clients have made.
public struct SourceSettingsStore: Sendable {
    private let userData: UserDataStore

    public init(userData: UserDataStore) { self.userData = userData }

    public func load() async throws -> SourceSettings {
        try await userData.read { try SourceRepository($0).settings() }
    }

    public func save(_ settings: SourceSettings) async throws {
        try await userData.write { try SourceRepository($0).replaceAll(with: settings) }
    }
}
