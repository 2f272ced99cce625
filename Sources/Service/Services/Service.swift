import Model
import Platform

/// A group of use cases that need the same permission. Every front door does its work through these.
///
/// The only way to get one is `Caller.use`, which checks that permission, so no door can forget to.
@Loop public protocol Service: Sendable {
    /// What a caller needs in order to use it.
    nonisolated static var permission: Permissions { get }
    /// Whether the caller must also be the owner of the server.
    nonisolated static var isForOwnerOnly: Bool { get }

    init(_ grant: Grant)
}

extension Service {
    public nonisolated static var isForOwnerOnly: Bool { false }
}

/// The proof that a caller has passed a service's check. Nothing outside this module can make one.
public struct Grant {
    let caller: Caller
}
