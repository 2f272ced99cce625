import Model
import Platform
import Scanning

/// Asking for scans.
public struct LibraryUpdater: Service {
    public nonisolated static let permission: Permissions = .control

    private let caller: Caller

    public init(_ grant: Grant) { caller = grant.caller }

    /// With `rereadingAll`, files are read even if they seem unchanged.
    public func update(_ uri: URI, rereadingAll: Bool) throws -> ScanJobID {
        try caller.backend.scans.request(uri, rereadingAll: rereadingAll)
    }
}
