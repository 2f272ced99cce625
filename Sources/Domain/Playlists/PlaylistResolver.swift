import Catalog
import Codecs
import Model
import Platform
import PlaylistFormats
import Sources
import Text

/// A playlist's entry, once it has been looked for.
public enum ResolvedItem: Sendable {
    case found(SongReference)
    case missing(URI)
}

/// Opens playlists wherever they are, and finds the songs that their entries mean.
public struct PlaylistResolver: Sendable {
    private static let remoteSizeLimit: Int = 4 << 20
    private static let endingLimit: Int = 32

    private let catalog: Catalog
    private let sources: SourceMap
    private let stored: StoredPlaylists

    public init(catalog: Catalog, sources: SourceMap, stored: StoredPlaylists) {
        (self.catalog, self.sources, self.stored) = (catalog, sources, stored)
    }

    /// `name` is a stored playlist's, or else the URI of a playlist file. Entries outside the sources are found
    /// only if the client may name files.
    @Loop public func open(_ name: URI, window: Range<Int>, mayNameFiles: Bool) async throws -> [ResolvedItem] {
        // The bases are where relative entries are looked for: URIs of the library, or absolute paths.
        let (items, bases): ([PlaylistItem], [URI])
        if await stored.exists(name.bytes) {
            (items, bases) = (try await stored.items(of: name.bytes), [.root, URI(stored.folder.bytes)])
        } else {
            switch try Location(name, sources: sources, mayNameFiles: mayNameFiles) {
            case .remote(let url):
                return try await WorkerPool.files.run { try Self.download(url).within(window).map(Self.resolveRemote) }
            case .file(let path):
                (items, bases) = (try await WorkerPool.files.run { try Self.read(path) }, [URI(path.parent.bytes)])
            case .library(let uri):
                guard uri.isConfined, sources.source(of: uri) != nil else { throw Failure.noSuchPlaylist }
                if let sheet = try catalog.lookUp({ try $0.folder(at: uri) }), sheet.isCueSheet {
                    return sheet.songs.within(window).map { .found(.library($0)) }
                }
                (items, bases) = (
                    try await sources.workers(for: uri).run { try Self.read(sources.path(of: uri)) }, [uri.parent, ""]
                )
            }
        }
        let wanted = items.within(window)
        let resolved = try await resolve(wanted, bases: bases)
        guard mayNameFiles else { return resolved }
        return try await WorkerPool.files.run {
            zip(wanted, resolved).map { item, result in
                guard case .missing = result else { return result }
                let paths = Self.paths(of: item, bases: bases).filter {
                    $0.isAbsolute && $0.bytes == $0.bytes.printable(limit: Tags.valueLimit)
                }
                return paths.lazy.compactMap { try? .found(.other(Song(readingFileAt: FilePath($0.bytes)))) }.first
                    ?? result
            }
        }
    }

    private static func read(_ path: FilePath) throws -> [PlaylistItem] {
        guard let format = PlaylistFormat(suffix: path.fileSuffix), Files.kind(path) == .file else {
            throw Failure.noSuchPlaylist
        }
        guard format != .cue else {
            throw Failure(.missing, "This cue sheet has no tracks in the library; the log of the last update says why")
        }
        return format.items(in: try Files.read(path, limit: PlaylistFormat.sizeLimit))
    }

    /// Every entry comes back as a URL, so a remote playlist cannot name a local file.
    private static func download(_ url: URI) throws -> [PlaylistItem] {
        let content: Bytes
        do { content = try AudioReader.fetch(url, limit: remoteSizeLimit) } catch {
            throw Failure(.missing, "No such playlist: \(error)")
        }
        // The segments of HTTP Live Streaming are one stream, not songs.
        guard !content.includes("#EXT-X-") else { return [PlaylistItem(location: url.bytes)] }
        let address = url.bytes.cut(at: "?")?.before ?? url.bytes
        let origin = address.offset(of: "/", from: (address.urlScheme?.count ?? 0) + 3).map(address.first) ?? address
        return PlaylistFormat(recognising: content).items(in: content).map { item in
            var item = item
            if item.location.urlScheme == nil {
                item.location =
                    item.location.hasPrefix("/")
                    ? origin + item.location
                    : ((address == origin ? URI(origin) : URI(address).parent) / item.location).bytes
            }
            return item
        }
    }

    private static func resolveRemote(_ item: PlaylistItem) -> ResolvedItem {
        let url = URI(item.location.fromUnknownEncoding.printable(limit: Tags.valueLimit))
        guard let scheme = url.urlScheme, AudioReader.urlSchemes.contains(scheme) else { return .missing(url) }
        let duration = item.duration.flatMap { $0 > .zero ? $0 : nil }
        return .found(.other(Song(uri: url, tags: Tags([(.name, item.title ?? "")]), duration: duration)))
    }

    private static func paths(of item: PlaylistItem, bases: [URI]) -> [URI] {
        item.spellings.flatMap { path in (path.hasPrefix("/") ? [.root] : bases).compactMap { ($0 / path).normalized }
        }
    }

    /// Most playlists are short and name their songs as the library does, which takes no worker.
    @Loop private func resolve(_ items: ArraySlice<PlaylistItem>, bases: [URI]) async throws -> [ResolvedItem] {
        if items.count <= Catalog.fewRows {
            let ids = try catalog.lookUp { lookup in try items.compactMap { try songID(of: $0, bases: bases, lookup) } }
            if ids.count == items.count { return ids.map { .found(.library($0)) } }
        }
        return try await catalog.read { snapshot in
            var caseless = CaselessLookup(snapshot)
            return try items.map { item in
                let id =
                    try songID(of: item, bases: bases, snapshot.lookup)
                    ?? songID(resembling: item, bases: bases, snapshot.lookup, &caseless)
                return id.map { .found(.library($0)) } ?? Self.resolveRemote(item)
            }
        }
    }

    /// The song that is at the entry's path, or that has moved away from it.
    private func songID(of item: PlaylistItem, bases: [URI], _ lookup: CatalogLookup) throws -> SongID? {
        // The usual entry, which needs none of what follows.
        if bases[0].isRoot, let id = try lookup.songID(at: URI(item.location)) { return id }
        let uris = libraryURIs(of: item, bases: bases)
        for uri in uris {
            if let id = try lookup.songID(at: uri) { return id }
        }
        for uri in uris {
            if let id = try lookup.songID(formerlyAt: uri) { return id }
        }
        return nil
    }

    /// The song that an entry means which was written on another system, with its letter case or its drives.
    private func songID(
        resembling item: PlaylistItem, bases: [URI], _ lookup: CatalogLookup, _ caseless: inout CaselessLookup
    ) throws -> SongID? {
        for uri in libraryURIs(of: item, bases: bases) + item.windowsPaths.flatMap(endings) {
            if let id = try lookup.songID(at: uri) ?? caseless.song(at: uri) { return id }
        }
        return nil
    }

    private func libraryURIs(of item: PlaylistItem, bases: [URI]) -> [URI] {
        Self.paths(of: item, bases: bases).compactMap { $0.isAbsolute ? sources.uri(ofPath: FilePath($0.bytes)) : $0 }
    }

    /// The URIs that a path from another machine may end in, longest first. Many albums have an `01.mp3`, so a file
    /// name alone counts only if it was at the top of the drive, or in a folder that is named like the source's.
    private func endings(of names: [Bytes]) -> [URI] {
        names.indices.suffix(Self.endingLimit).flatMap { start in
            sources.all.filter { source in
                start == 0 || start < names.count - 1
                    || Folding.caseless.apply(to: names[start - 1]) == Folding.caseless.apply(to: source.path.fileName)
            }.map { $0.name / Array(names[start...]).joined(by: "/") }
        }
    }
}
