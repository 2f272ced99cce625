import Model
import Platform
import Repositories

/// The keys of apps. A change returns once it is on the disk, so that no power cut brings a revoked key back.
public struct AppKeyStore: Sendable {
    private let userData: UserDataStore

    public init(userData: UserDataStore) { self.userData = userData }

    public func all() async throws -> [AppKey] { try await userData.read { try AppKeyRepository($0).all() } }

    public func add(_ key: AppKey) async throws {
        try await userData.write { try AppKeyRepository($0).add(key) }
        try await userData.synchronize()
    }

    public func delete(_ name: Bytes) async throws {
        try await userData.write { try AppKeyRepository($0).delete(name) }
        try await userData.synchronize()
    }
}
