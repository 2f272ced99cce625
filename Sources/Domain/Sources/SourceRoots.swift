import Model
import Platform

/// The part of the file system that clients on the network may see and mount. Links are resolved before judging.
public struct SourceRoots: Sendable {
    private static let refusal: Failure = Failure(
        .permission, "Only folders below source_roots can be used over the network")

    private let roots: [FilePath]

    public init(_ settings: LibrarySettings) { roots = settings.sourceRoots }

    /// The folders in the one at `path`, or without a path the roots that exist.
    /// `confined` is for clients that may see only what lies below the roots.
    public func list(_ path: FilePath?, confined: Bool) async throws -> [FilePath] {
        guard let path else { return try await WorkerPool.files.run { roots.filter { Files.kind($0) == .folder } } }
        let folder = try await self.folder(at: path, confined: confined)
        return try await WorkerPool.files.run {
            let shown = try Files.list(folder).filter { $0.status.kind == .folder && FileNames.isShownToClients($0) }
            return shown.map { folder / $0.name }.sorted()
        }
    }

    /// The real path of a readable folder. If `confined`, it must lie below a root.
    public func folder(at path: FilePath, confined: Bool) async throws -> FilePath {
        guard path.isAbsolute, let plain = path.normalized else {
            throw Failure(.argument, "The path must be absolute")
        }
        return try await WorkerPool.files.run {
            // Only the roots that the path names are touched, since another may hang.
            let realRoots = roots.filter(plain.isWithin).compactMap { try? Files.realPath($0) }
            let real = try? Files.realPath(plain)
            // A path that does not exist is judged by its text, so that the error does not tell whether something
            // outside the roots exists.
            let isBelowARoot = realRoots.contains { real?.isWithin($0) ?? true }
            if confined && !isBelowARoot { throw Self.refusal }
            guard let real, Files.kind(real) == .folder else { throw Failure.noSuchDirectory }
            // This throws if the folder cannot be read.
            _ = try Files.hasVisibleEntries(real)
            return real
        }
    }
}
