import Model
import Platform
import Sources

/// The server as a whole.
public struct ServerControl: Service {
    public nonisolated static let permission: Permissions = .admin

    private let caller: Caller

    public init(_ grant: Grant) { caller = grant.caller }

    public func folders() throws -> (music: FilePath?, playlists: FilePath) {
        guard caller.mayNameFiles else { throw Failure(.permission, "Command only permitted to local clients") }
        return (caller.backend.sources.root?.path, caller.backend.settings.playlistFolder)
    }

    public func shutDown() { caller.backend.onShutDownRequest() }
}
