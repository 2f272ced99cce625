import Catalog
import Model
import Platform
import PlaylistFormats
import Sources

/// Has the lines of stored playlists name their songs' present paths, since other programs read them too.
public struct PlaylistRewriter: Sendable {
    /// What a line says, as far as that decides which song it means.
    struct Line: Hashable {
        let location: Bytes
        let pin: SongPin?
    }

    private let catalog: Catalog
    private let sources: SourceMap
    private let stored: StoredPlaylists

    public init(catalog: Catalog, sources: SourceMap, stored: StoredPlaylists) {
        self.catalog = catalog
        self.sources = sources
        self.stored = stored
    }

    /// Returns whether any playlist has changed.
    @Loop public func rewriteAll() async throws -> Bool {
        var hasChanged = false
        for name in try await stored.all().map(\.name) {
            do {
                let items = try await stored.items(of: name, window: 0..<Int.max)
                let changes = try await catalog.read { try self.changes(to: items, in: $0.lookup) }
                guard !changes.isEmpty else { continue }
                try await stored.replaceLines(changes, in: name)
                hasChanged = true
            } catch {
                Log.warning("playlist \(name): cannot write the new paths of songs that have moved: \(error)")
            }
        }
        return hasChanged
    }

    private func changes(to items: [PlaylistItem], in lookup: CatalogLookup) throws -> [Line: Line] {
        let finder = SongFinder(sources: sources, bases: stored.bases)
        var changes: [Line: Line] = [:]
        for item in items {
            if item.pin == nil, try lookup.songID(at: URI(item.location)) != nil { continue }
            guard let id = try finder.songID(of: item, in: lookup), let uri = try lookup.presentSong(id)?.uri else {
                continue
            }
            let meant = finder.libraryURIs(of: item)
            guard !meant.contains(uri), let source = sources.source(of: uri) else { continue }
            // A line that goes to a stand-in keeps its pin, so that it returns with its own song.
            let original = try item.pin ?? meant.lazy.compactMap(lookup.pin(forSongFormerlyAt:)).first
            let location = location(of: uri, at: source.path(of: uri), inStyleOf: item.location)
            changes[Line(location: item.location, pin: item.pin)] = Line(
                location: location, pin: original?.song == id ? nil : original)
        }
        return changes
    }

    private func location(of uri: URI, at path: FilePath, inStyleOf old: Bytes) -> Bytes {
        if old.lowercasedASCII.hasPrefix("file:") { return "file://" + path.bytes.percentEncoded }
        if old.hasPrefix("/") { return path.bytes }
        let fromFolder = (stored.folder / old.replacing("\\", with: "/")).normalized
        let startsAtFolder =
            fromFolder.flatMap(sources.uri(ofPath:)) != nil
            && (old.hasPrefix("..") || !sources.all.contains { stored.folder.isWithin($0.path) })
        let new = startsAtFolder ? way(to: path) : uri.bytes
        let isFromWindows = old.includes("\\") && !old.includes("/") && !new.includes("\\")
        return isFromWindows ? new.replacing("/", with: "\\") : new
    }

    /// The path as seen from the playlist folder.
    private func way(to path: FilePath) -> Bytes {
        var start = stored.folder
        var stepsUp = Bytes()
        while !path.isWithin(start) {
            start = start.parent
            stepsUp += "../"
        }
        return stepsUp + (path.relative(to: start) ?? "")
    }
}
