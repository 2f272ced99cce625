import Catalog
import Codecs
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
    /// Bounds how many stored playlists are in memory as text.
    private let gate: Gate = Gate(limits: [2])

    public init(catalog: Catalog, sources: SourceMap, stored: StoredPlaylists) {
        self.catalog = catalog
        self.sources = sources
        self.stored = stored
    }

    /// Whether a file is named like a playlist or a cue sheet.
    public static func isPlaylist(_ uri: URI) -> Bool { PlaylistFormat(suffix: uri.fileSuffix) != nil }

    /// `name` is a stored playlist's, or else the URI of a playlist file. Entries outside the sources are found
    /// only if the client may name files.
    @Loop public func open(_ name: URI, window: Range<Int>, mayNameFiles: Bool) async throws -> [ResolvedItem] {
        if try await stored.exists(name.bytes) {
            return try await open(stored: name.bytes, window: window, mayNameFiles: mayNameFiles)
        }
        switch try Location(name, sources: sources, mayNameFiles: mayNameFiles) {
        case .remote(let url):
            return try await WorkerPool.files.run {
                try RemotePlaylist.items(at: url).within(window).map(ResolvedItem.init(asStream:))
            }
        case .file(let path) where Self.mayHoldCueSheet(path.fileSuffix):
            let tracks = try await WorkerPool.files.run { try CueSheetLoader.tracks(at: path) }
            return tracks.within(window).map { .found(.other($0)) }
        case .file(let path):
            let items = try await WorkerPool.files.run { try read(path, window: window) }
            return try await resolve(items, from: [URI(path.parent.bytes)], mayNameFiles: mayNameFiles)
        case .library(let uri):
            return try await open(inLibrary: uri, window: window, mayNameFiles: mayNameFiles)
        }
    }

    @Loop private func open(stored name: Bytes, window: Range<Int>, mayNameFiles: Bool) async throws -> [ResolvedItem] {
        let finder = SongFinder(sources: sources, bases: stored.bases)
        let (toSeek, resolved) = try await gate.pass {
            let items = try await stored.items(of: name, window: window)
            let resolved = try await resolveInLibrary(items, with: finder)
            return (mayNameFiles && resolved.contains(where: \.isMissing) ? items : nil, resolved)
        }
        // This may hang, so it must not hold the gate.
        guard let toSeek else { return resolved }
        return try await resolveMissingAsFiles(toSeek, resolved, with: finder)
    }

    @Loop private func open(inLibrary uri: URI, window: Range<Int>, mayNameFiles: Bool) async throws -> [ResolvedItem] {
        guard uri.isConfined, sources.source(of: uri) != nil else { throw Failure.noSuchPlaylist }
        if let sheet = try catalog.lookUp({ try $0.folder(at: uri) }), sheet.isCueSheet {
            return sheet.songs.within(window).map { .found(.library($0)) }
        }
        if Self.mayHoldCueSheet(uri.fileSuffix) {
            let tracks = try await CueSheetLoader(catalog: catalog, sources: sources).tracks(at: uri)
            return tracks.within(window).map { .found(.other($0)) }
        }
        let items = try await sources.read(in: uri.parent) { try read(sources.path(of: uri), window: window) }
        return try await resolve(items, from: [uri.parent, .root], mayNameFiles: mayNameFiles)
    }

    @Loop private func resolve(_ items: [PlaylistItem], from bases: [URI], mayNameFiles: Bool) async throws
        -> [ResolvedItem]
    {
        let finder = SongFinder(sources: sources, bases: bases)
        let resolved = try await resolveInLibrary(items, with: finder)
        return mayNameFiles ? try await resolveMissingAsFiles(items, resolved, with: finder) : resolved
    }

    private func read(_ path: FilePath, window: Range<Int>) throws -> [PlaylistItem] {
        guard Self.isPlaylist(URI(path.bytes)), Files.kind(path) == .file else { throw Failure.noSuchPlaylist }
        let content = try Files.read(path, limit: PlaylistFormat.sizeLimit)
        return try PlaylistFile(recognising: content, name: URI(path.bytes)).items(in: window, limit: stored.readLimit)
    }

    private static func mayHoldCueSheet(_ suffix: Bytes) -> Bool {
        PlaylistFormat(suffix: suffix) == .cue || AudioReader.isAudio(suffix: suffix)
    }

    /// Most playlists are short and name their songs as the library does, which takes no worker.
    @Loop private func resolveInLibrary(_ items: [PlaylistItem], with finder: SongFinder) async throws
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
        _ items: [PlaylistItem], _ resolved: [ResolvedItem], with finder: SongFinder
    ) async throws -> [ResolvedItem] {
        try await WorkerPool.files.run { (cancellation: CancellationToken) in
            try zip(items, resolved).map { item, result in
                try cancellation.check()
                guard result.isMissing, let song = finder.songOnDisk(item) else { return result }
                return .found(.other(song))
            }
        }
    }
}
