import Model
import Platform

/// Making and revoking the keys of apps. A key opens the library from anywhere, so this is for the owner alone.
public struct KeyEditor: Service {
    public nonisolated static let permission: Permissions = .admin
    public nonisolated static let isForOwnerOnly: Bool = true

    private let ring: KeyRing

    public init(_ grant: Grant) { ring = grant.caller.backend.keyRing }

    /// By name. `created` is in seconds since 1970.
    public var keys: [(name: Bytes, created: Int)] { ring.keys.map { ($0.name, $0.created) } }

    /// Returns the secret, which is shown only this once.
    public func add(named name: Bytes) async throws -> Bytes { try await ring.add(named: name).secret }

    public func delete(named name: Bytes) async throws { try await ring.delete(named: name) }
}
