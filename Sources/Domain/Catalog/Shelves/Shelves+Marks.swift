import DataFiles
import Model
import Platform
import Repositories

/// All that has a star, the latest first.
public struct StarredItems: Sendable {
    public let artists: [ArtistID]
    public let albums: [AlbumID]
    public let folders: [URI]
    public let songs: [SongID]
}

/// What people have marked.
extension Shelves {
    public func starred() throws -> StarredItems {
        let marks = try MarkReader(of: snapshot, withFilters: true)
        let added = try table.numbers(.added)
        let songs = try Self.highestFirst(table.order().filter(marks.isStarred)) {
            try marks.marks(ofSong: $0, added: Int(added[Int($0)])).starred.map(Double.init)
        }
        let artists = try searchArtists(nil, window: 0..<Int.max)
        return StarredItems(
            artists: Self.highestFirst(artists) { marks.marks(on: .record(.artist($0))).starred.map(Double.init) },
            albums: try albums(.starred, window: 0..<Int.max),
            folders: try Self.highestFirst(table.folderURIs().values) {
                marks.marks(on: .base($0)).starred.map(Double.init)
            },
            songs: songs.map(SongID.init))
    }

    /// The latest comes first. Those of songs that have vanished are kept but not shown.
    public func bookmarks() throws -> [Bookmark] {
        let saved = try snapshot.lookup.readers.readUserData { try BookmarkRepository($0).all() }
        var seen: Set<SongID> = []
        return try zip(saved, presentIDs(of: saved.map(\.song))).compactMap { bookmark, present in
            guard let present, seen.insert(present).inserted else { return nil }
            var shown = bookmark
            shown.song = present
            return shown
        }
    }

    /// Leaves out those without a score. Equals keep their order.
    static func highestFirst<Item>(_ items: some Sequence<Item>, by score: (Item) throws -> Double?) rethrows
        -> [Item]
    {
        let scored = try items.compactMap { item in try score(item).map { (item: item, score: $0) } }
        return scored.sorted { $0.score > $1.score }.map(\.item)
    }
}
