import Codecs
import Model
import Platform
import Repositories

/// A playlist's entry, once it has been looked for.
public enum ResolvedItem: Sendable {
    case found(SongReference)
    case missing(Bytes)
}

/// Opens playlists wherever they are, and finds the songs that their entries mean.
public struct PlaylistReader: Sendable {
    private let library: Library
    private let sources: Sources
    private let stored: StoredPlaylists

    public init(library: Library, sources: Sources, stored: StoredPlaylists) {
        (self.library, self.sources, self.stored) = (library, sources, stored)
    }

    /// `name` is a stored playlist's, or else the URI of a playlist file.
    @Loop public func open(_ name: Bytes, window: Range<Int>, mayNameFiles: Bool) async throws -> [ResolvedItem] {
        let (items, bases) = try await items(of: name, mayNameFiles: mayNameFiles)
        let wanted = items.within(window)
        let resolved = try await library.read { catalog in
            try catalog.expect(rows: wanted.count)
            return try wanted.map { try resolve($0, bases: bases, catalog: catalog) }
        }
        // Only a client on the Unix socket may reach outside the sources.
        let isOutside: @Sendable (ResolvedItem) -> Bytes? = {
            if case .missing(let path) = $0, path.isAbsolutePath { path } else { nil }
        }
        guard mayNameFiles, resolved.contains(where: { isOutside($0) != nil }) else { return resolved }
        return try await WorkerPool.files.run {
            resolved.map { item in isOutside(item).flatMap { try? .found(.other(Song(readingFileAt: $0))) } ?? item }
        }
    }

    /// The bases are where relative entries are looked for: URIs of the library, or absolute paths.
    @Loop private func items(of name: Bytes, mayNameFiles: Bool) async throws -> (items: [PlaylistItem], bases: [Bytes])
    {
        if await stored.exists(name) { return (try await stored.items(of: name), ["", stored.folder]) }
        guard let format = PlaylistFormat(suffix: name.fileSuffix) else {
            _ = try Location(name, sources: sources, mayNameFiles: mayNameFiles)
            throw Failure.noSuchPlaylist
        }
        let location = try Location(name, sources: sources, mayNameFiles: mayNameFiles)
        return try await WorkerPool.files.run {
            let (path, bases): (Bytes, [Bytes])
            switch location {
            case .library(let uri) where uri.isConfinedPath:
                (path, bases) = (try sources.path(of: uri), [uri.parent, ""])
            case .file(let file): (path, bases) = (file, [file.parent])
            case .library, .remote: throw Failure.noSuchPlaylist
            }
            guard Files.kind(path) == .file else { throw Failure.noSuchPlaylist }
            var items = format.items(in: try Files.read(path, limit: PlaylistFormat.sizeLimit))
            if case .file = location {
                for index in items.indices
                where !items[index].location.isAbsolutePath && items[index].location.urlScheme == nil {
                    items[index].location = path.parent / items[index].location
                }
            }
            return (items, bases)
        }
    }

    private func resolve(_ item: PlaylistItem, bases: [Bytes], catalog: Catalog) throws -> ResolvedItem {
        let shown = item.location.fromUnknownEncoding.printable(limit: Tags.valueLimit)
        if let scheme = item.location.urlScheme, scheme != "file" {
            guard Media.urlSchemes.contains(scheme) else { return .missing(shown) }
            let duration = item.seconds.flatMap { $0 > 0 ? $0 * 1000 : nil }
            return .found(.other(Song(uri: shown, tags: Tags([(.name, item.title ?? "")]), duration: duration)))
        }
        var uris: [Bytes] = []
        for base in item.location.isAbsolutePath ? [""] : bases {
            guard let path = (base / item.location).normalizedPath,
                let uri = path.isAbsolutePath ? sources.uri(ofPath: path) : path
            else { continue }
            if let id = try catalog.songs.id(at: uri) { return .found(.library(id)) }
            uris.append(uri)
        }
        for uri in uris {
            if let id = try library.readIdentities({ try $0.song(formerlyAt: uri) }),
                try catalog.songs.uri(of: id) != nil
            {
                return .found(.library(id))
            }
        }
        return .missing(shown)
    }
}
