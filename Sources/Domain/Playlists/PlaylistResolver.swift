import Catalog
import Model
import Platform
import PlaylistFormats
import Sources
import Text

/// Opens playlists wherever they are, and finds the songs that their entries mean.
public struct PlaylistResolver: Sendable {
    private let catalog: Catalog
    private let sources: SourceMap
    private let stored: StoredPlaylists

    public init(catalog: Catalog, sources: SourceMap, stored: StoredPlaylists) {
        self.catalog = catalog
        self.sources = sources
        self.stored = stored
    }

    /// `name` is a stored playlist's, or else the URI of a playlist file. Entries outside the sources are found
    /// only if the client may name files.
    @Loop public func open(_ name: URI, window: Range<Int>, mayNameFiles: Bool) async throws -> [ResolvedItem] {
        let items: [PlaylistItem]
        let bases: [URI]
        if await stored.exists(name.bytes) {
            items = try await stored.items(of: name.bytes)
            bases = [.root, URI(stored.folder.bytes)]
        } else {
            switch try Location(name, sources: sources, mayNameFiles: mayNameFiles) {
            case .remote(let url):
                return try await WorkerPool.files.run {
                    try RemotePlaylist.download(url).within(window).map(ResolvedItem.init(asStream:))
                }
            case .file(let path):
                items = try await WorkerPool.files.run { try Self.read(path) }
                bases = [URI(path.parent.bytes)]
            case .library(let uri):
                guard uri.isConfined, sources.source(of: uri) != nil else { throw Failure.noSuchPlaylist }
                if let sheet = try catalog.lookUp({ try $0.folder(at: uri) }), sheet.isCueSheet {
                    return sheet.songs.within(window).map { .found(.library($0)) }
                }
                items = try await sources.workers(for: uri).run { try Self.read(sources.path(of: uri)) }
                bases = [uri.parent, .root]
            }
        }
        let finder = SongFinder(sources: sources, bases: bases)
        let wanted = items.within(window)
        let resolved = try await resolveInLibrary(wanted, with: finder)
        return mayNameFiles ? try await resolveMissingAsFiles(wanted, resolved, with: finder) : resolved
    }

    private static func read(_ path: FilePath) throws -> [PlaylistItem] {
        guard let format = PlaylistFormat(suffix: path.fileSuffix), Files.kind(path) == .file else {
            throw Failure.noSuchPlaylist
        }
        guard format != .cue else {
            throw Failure(.missing, "This cue sheet has no tracks in the library; the log of the last update says why")
        }
        return try format.parse(Files.read(path, limit: PlaylistFormat.sizeLimit))
    }

    /// Most playlists are short and name their songs as the library does, which takes no worker.
    @Loop private func resolveInLibrary(_ items: ArraySlice<PlaylistItem>, with finder: SongFinder) async throws
        -> [ResolvedItem]
    {
        if items.count <= Catalog.fewRows {
            let ids = try catalog.lookUp { lookup in try items.compactMap { try finder.songID(of: $0, in: lookup) } }
            if ids.count == items.count { return ids.map { .found(.library($0)) } }
        }
        return try await catalog.read { snapshot in
            var caseless = CaselessLookup(snapshot)
            return try items.map { item in
                let id =
                    try finder.songID(of: item, in: snapshot.lookup)
                    ?? finder.songID(resembling: item, in: snapshot.lookup, caseless: &caseless)
                return id.map { .found(.library($0)) } ?? ResolvedItem(asStream: item)
            }
        }
    }

    /// Looks on the disk for each entry that the library lacks.
    @Loop private func resolveMissingAsFiles(
        _ items: ArraySlice<PlaylistItem>, _ resolved: [ResolvedItem], with finder: SongFinder
    ) async throws -> [ResolvedItem] {
        try await WorkerPool.files.run {
            zip(items, resolved).map { item, result in
                guard case .missing = result, let song = finder.songOnDisk(item) else { return result }
                return .found(.other(song))
            }
        }
    }
}
