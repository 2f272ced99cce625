import Model
import Platform
import Sources

/// Has the lines of stored playlists go on meaning their songs after other songs have taken those paths.
public struct PlaylistPinner: Sendable {
    private static let timeToExamineFolder: TimeSpan = .seconds(30)

    private let sources: SourceMap
    private let stored: StoredPlaylists

    public init(sources: SourceMap, stored: StoredPlaylists) {
        self.sources = sources
        self.stored = stored
    }

    /// `pins` has the song that each path used to mean. Returns whether any playlist has changed.
    @Loop public func pin(_ pins: [URI: SongPin]) async throws -> Bool {
        let names = try await stored.all().map(\.name)
        guard !names.isEmpty else { return false }
        let arrivals = await timesOfArrival(at: Array(pins.keys))
        let finder = SongFinder(sources: sources, bases: stored.bases)
        var hasChanged = false
        for name in names {
            do {
                let isPinned = try await stored.pinEntries(of: name) { item, foreignEdit in
                    guard let uri = finder.libraryURIs(of: item).first(where: { pins[$0] != nil }) else { return nil }
                    // A program that moves songs may have brought the playlist up to date itself.
                    if let foreignEdit, let arrival = arrivals[uri], foreignEdit >= arrival { return nil }
                    return pins[uri]
                }
                hasChanged = hasChanged || isPinned
            } catch {
                Log.warning("playlist \(name): cannot follow the songs whose paths others have taken: \(error)")
            }
        }
        return hasChanged
    }

    /// The latest time at which each file can have come to its path, in nanoseconds since 1970.
    @Loop private func timesOfArrival(at uris: [URI]) async -> [URI: Int] {
        var times: [URI: Int] = [:]
        for (folder, uris) in Dictionary(grouping: uris, by: \.parent) {
            guard let source = sources.source(of: folder) else { continue }
            let found = try? await sources.read(in: folder, timeLimit: Self.timeToExamineFolder) {
                uris.map { uri in
                    let way = sequence(first: uri, next: \.parent).prefix { $0 != source.name && !$0.isRoot }
                    return way.compactMap { try? Files.status(source.path(of: $0)).touched }.max()
                }
            }
            guard let found else { break }
            for (uri, time) in zip(uris, found) { times[uri] = time }
        }
        return times
    }
}
