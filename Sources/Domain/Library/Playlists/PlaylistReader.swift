import Codecs
import Model
import Platform
import Repositories
import Text

/// A playlist's entry, once it has been looked for.
public enum ResolvedItem: Sendable {
    case found(SongReference)
    case missing(Bytes)
}

/// Opens playlists wherever they are, and finds the songs that their entries mean.
public struct PlaylistReader: Sendable {
    private static let remoteSizeLimit: Int = 4 << 20
    private static let endingLimit: Int = 32

    private let library: Library
    private let sources: Sources
    private let stored: StoredPlaylists

    public init(library: Library, sources: Sources, stored: StoredPlaylists) {
        (self.library, self.sources, self.stored) = (library, sources, stored)
    }

    /// `name` is a stored playlist's, or else the URI of a playlist file. Entries outside the sources are found
    /// only if the client may name files.
    @Loop public func open(_ name: Bytes, window: Range<Int>, mayNameFiles: Bool) async throws -> [ResolvedItem] {
        // The bases are where relative entries are looked for: URIs of the library, or absolute paths.
        let (items, bases): ([PlaylistItem], [Bytes])
        if await stored.exists(name) {
            (items, bases) = (try await stored.items(of: name), ["", stored.folder])
        } else {
            switch try Location(name, sources: sources, mayNameFiles: mayNameFiles) {
            case .remote(let url):
                return try await WorkerPool.files.run { try Self.download(url).within(window).map(Self.resolveRemote) }
            case .file(let path):
                (items, bases) = (try await WorkerPool.files.run { try Self.read(path) }, [path.parent])
            case .library(let uri):
                guard uri.isConfinedPath, sources.source(of: uri) != nil else { throw Failure.noSuchPlaylist }
                if let sheet = try await library.read({ try $0.folder(at: uri) }), sheet.isCueSheet {
                    return sheet.songs.within(window).map { .found(.library($0)) }
                }
                (items, bases) = (
                    try await sources.workers(for: uri).run { try Self.read(sources.path(of: uri)) }, [uri.parent, ""]
                )
            }
        }
        let wanted = items.within(window)
        let resolved = try await library.read { catalog in
            try catalog.expect(rows: wanted.count)
            var loose = LooseLookup(catalog)
            return try wanted.map { try resolve($0, bases: bases, catalog: catalog, loose: &loose) }
        }
        guard mayNameFiles else { return resolved }
        return try await WorkerPool.files.run {
            zip(wanted, resolved).map { item, result in
                guard case .missing = result else { return result }
                let paths = Self.paths(of: item, bases: bases).filter {
                    $0.isAbsolutePath && $0 == $0.printable(limit: Tags.valueLimit)
                }
                return paths.lazy.compactMap { try? .found(.other(Song(readingFileAt: $0))) }.first ?? result
            }
        }
    }

    private static func read(_ path: Bytes) throws -> [PlaylistItem] {
        guard let format = PlaylistFormat(suffix: path.fileSuffix), Files.kind(path) == .file else {
            throw Failure.noSuchPlaylist
        }
        guard format != .cue else {
            throw Failure(.missing, "This cue sheet has no tracks in the library; the log of the last update says why")
        }
        return format.items(in: try Files.read(path, limit: PlaylistFormat.sizeLimit))
    }

    /// Every entry comes back as a URL, so a remote playlist cannot name a local file.
    private static func download(_ url: Bytes) throws -> [PlaylistItem] {
        let content: Bytes
        do { content = try Media.fetch(url, limit: remoteSizeLimit) } catch {
            throw Failure(.missing, "No such playlist: \(error)")
        }
        // The segments of HTTP Live Streaming are one stream, not songs.
        guard !content.includes("#EXT-X-") else { return [PlaylistItem(location: url)] }
        let address = url.cut(at: "?")?.before ?? url
        let origin = address.offset(of: "/", from: (address.urlScheme?.count ?? 0) + 3).map(address.first) ?? address
        return PlaylistFormat(recognising: content).items(in: content).map { item in
            var item = item
            if item.location.urlScheme == nil {
                item.location =
                    item.location.isAbsolutePath
                    ? origin + item.location : (address == origin ? origin : address.parent) / item.location
            }
            return item
        }
    }

    private static func resolveRemote(_ item: PlaylistItem) -> ResolvedItem {
        let url = item.location.fromUnknownEncoding.printable(limit: Tags.valueLimit)
        guard let scheme = url.urlScheme, Media.urlSchemes.contains(scheme) else { return .missing(url) }
        let duration = item.seconds.flatMap { $0 > 0 ? $0 * 1000 : nil }
        return .found(.other(Song(uri: url, tags: Tags([(.name, item.title ?? "")]), duration: duration)))
    }

    private static func paths(of item: PlaylistItem, bases: [Bytes]) -> [Bytes] {
        item.spellings.flatMap { path in (path.isAbsolutePath ? [""] : bases).compactMap { ($0 / path).normalizedPath }
        }
    }

    private func resolve(_ item: PlaylistItem, bases: [Bytes], catalog: Catalog, loose: inout LooseLookup) throws
        -> ResolvedItem
    {
        // The usual entry, which needs none of what follows.
        if bases[0].isEmpty, let id = try catalog.songs.id(at: item.location) { return .found(.library(id)) }
        let uris = Self.paths(of: item, bases: bases).compactMap { $0.isAbsolutePath ? sources.uri(ofPath: $0) : $0 }
        for uri in uris {
            if let id = try catalog.songs.id(at: uri) { return .found(.library(id)) }
        }
        for uri in uris {
            if let id = try library.readIdentities({ try $0.song(formerlyAt: uri) }),
                try catalog.songs.uri(of: id) != nil
            {
                return .found(.library(id))
            }
        }
        for uri in uris + item.windowsPaths.flatMap(endings) {
            if let id = try catalog.songs.id(at: uri) ?? loose.song(at: uri) { return .found(.library(id)) }
        }
        return Self.resolveRemote(item)
    }

    /// The URIs that a path from another machine may end in, longest first. Many albums have an `01.mp3`, so a file
    /// name alone counts only if it was at the top of the drive, or in a folder that is named like the source's.
    private func endings(of names: [Bytes]) -> [Bytes] {
        names.indices.suffix(Self.endingLimit).flatMap { start in
            sources.all.filter { source in
                start == 0 || start < names.count - 1
                    || Folding.caseless.apply(to: names[start - 1]) == Folding.caseless.apply(to: source.path.fileName)
            }.map { $0.name / Array(names[start...]).joined(by: "/") }
        }
    }
}
