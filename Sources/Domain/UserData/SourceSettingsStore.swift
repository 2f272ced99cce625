import Model
import Repositories

/// Keeps the mounts, settings and picks that clients have made.
public struct SourceSettingsStore: Sendable {
    private let userData: UserDataStore

    public init(userData: UserDataStore) { self.userData = userData }

    public func load() async throws -> SourceSettings {
        try await userData.read { try SourceRepository($0).settings() }
    }

    public func replace(_ stored: SourceSettings, with settings: SourceSettings) async throws {
        try await userData.write { try SourceRepository($0).replace(stored, with: settings) }
    }
}
