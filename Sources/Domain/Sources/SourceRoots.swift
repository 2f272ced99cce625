import Model
import Platform

/// The part of the file system that clients on the network may see and mount. Links are resolved before judging.
public struct SourceRoots: Sendable {
    private static let refusal: Failure = Failure(
        .permission, "Only folders below source_roots can be used over the network")

    private let roots: [FilePath]

    public init(_ settings: LibrarySettings) { roots = settings.sourceRoots }

    /// The roots that exist, or the folders in one of theirs.
    public func list(_ path: FilePath?, confined: Bool) async throws -> [FilePath] {
        guard let path else { return try await WorkerPool.files.run { roots.filter { Files.kind($0) == .folder } } }
        let folder = try await self.folder(at: path, confined: confined)
        return try await WorkerPool.files.run {
            try Files.list(folder).filter { $0.status.kind == .folder && FileNames.isShownToClients($0) }.map {
                folder / $0.name
            }
            .sorted()
        }
    }

    /// The real path of a readable folder.
    public func folder(at path: FilePath, confined: Bool) async throws -> FilePath {
        guard path.isAbsolute, let plain = path.normalized else {
            throw Failure(.argument, "The path must be absolute")
        }
        return try await WorkerPool.files.run {
            // Only the roots that the path names are touched, since another may hang.
            let realRoots = roots.filter(plain.isWithin).compactMap { try? Files.realPath($0) }
            // Whether something outside the roots exists is not to be learnt from the error.
            let real = try? Files.realPath(plain)
            guard !confined || realRoots.contains(where: { real?.isWithin($0) ?? true }) else { throw Self.refusal }
            guard let real, Files.kind(real) == .folder else { throw Failure.noSuchDirectory }
            _ = try Files.hasVisibleEntries(real)
            return real
        }
    }
}
