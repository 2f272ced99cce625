import Catalog
import Model
import Platform
import Scanning
import Sources

/// Mounting sources and choosing what is imported. It shows the server's disks, so it is for the owner alone.
public struct SourceEditor: Service {
    public nonisolated static let permission: Permissions = .admin
    public nonisolated static let isForOwnerOnly: Bool = true

    private let caller: Caller
    private var manager: SourceManager { caller.backend.sourceManager }
    private var roots: SourceRoots { SourceRoots(caller.backend.settings.library) }

    /// Whether the caller can reach only the folders below `source_roots`.
    private var isConfined: Bool { !caller.mayNameFiles }

    public init(_ grant: Grant) { caller = grant.caller }

    /// The folders that can be mounted: the roots, or those in one folder.
    public func folders(in path: FilePath?) async throws -> [FilePath] {
        try await roots.list(path, confined: isConfined)
    }

    public func mount(_ name: URI, at path: FilePath, importsAll: Bool) async throws {
        guard Source.isValid(name: name) else { throw Failure(.argument, "Bad mount point") }
        let folder = try await roots.folder(at: path, confined: isConfined)
        let isInLibrary = try caller.backend.catalog.lookUp {
            try $0.folder(at: name) != nil || $0.songID(at: name) != nil
        }
        guard !isInLibrary else { throw SourceManager.mountPointBusy }
        try await manager.mount(name, at: folder, importsAll: importsAll)
    }

    /// Its songs leave the library, but their stickers and dates come back if it is mounted again.
    public func unmount(_ name: URI) async throws { try await manager.unmount(name) }

    public func set(_ key: Bytes, to value: Bytes, of name: URI) async throws {
        try await manager.set(key, to: value, of: name)
    }

    /// Brings files and folders into the library, or takes them out. Returns the job that does it.
    public func pick(_ uris: [URI], isImported: Bool) async throws -> ScanJobID {
        let sources = caller.backend.sources
        for uri in uris {
            guard uri.isConfined else { throw Failure.malformedPath }
            // What is gone from the disk can still be taken out.
            let isThere = try await sources.read(in: uri) {
                try !isImported || Files.kind(sources.path(of: uri)) != nil
            }
            guard isThere, sources.source(of: uri) != nil else {
                throw Failure(.missing, "No such file or directory: \(uri)")
            }
        }
        return try await manager.pick(uris, isImported: isImported)
    }

    /// Stops all scans. What an unfinished import had picked is unpicked, so that no later update goes on with it.
    public func cancelImport() async throws { try await manager.cancelImport() }
}
