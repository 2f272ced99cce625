import DataFiles
import Model
import Platform
import Repositories
import SQLite

/// The numbers that `stats` gives of the library.
public struct LibraryStatistics: Sendable {
    public let artists: Int
    public let albums: Int
    public let total: SongCount
    /// When a scan last changed the library, in seconds since 1970.
    public let updated: Int?
}

/// A place in a walk through a folder and all below it, which lasts from one transaction to the next.
public struct TreeCursor: Sendable {
    let root: URI
    /// The sort key of the folder to go on with; nil at the start.
    var folderKey: Bytes?
    /// How many of that folder's songs have been visited.
    var songsDone: Int = 0

    public init(root: URI) { self.root = root }
}

/// The library at one moment, for questions of any size. It is lent on a worker, for one read transaction.
public struct CatalogSnapshot {
    public let lookup: CatalogLookup
    let columnCaches: ColumnCaches
    let records: RecordColumns
    /// Tells that the answer is no longer wanted. SQLite watches it; loops of our own that can take long must too.
    let cancellation: CancellationToken

    var database: Database { lookup.database }

    func columnTable() throws -> ColumnTable {
        let generation = try MetadataTable(database).value(.generation) ?? 0
        return try ColumnTable(database: database, cache: columnCaches.cache(for: generation), records: records)
    }

    func find(_ query: SongQuery) throws -> [SongID] {
        let mayStopEarly = query.order == nil && query.window.upperBound <= Int32.max
        let selection = try select(query.filter, limit: mayStopEarly ? query.window.upperBound : nil)
        return try selection.sorted(by: query.order).within(query.window).map(selection.table.songID)
    }

    /// As `find`, for a query that was kept. A folder that has gone since holds no songs.
    public func findKept(_ query: SongQuery) throws -> [SongID] {
        do { return try find(query) } catch let failure as Failure where failure == .noSuchDirectory { return [] }
    }

    public func page(of kind: BrowsePage.Kind, matching query: SongQuery) throws -> BrowsePage {
        var page = try list(of: kind, matching: query).page(query.window)
        guard kind == .names(.albumArtist) else { return page }
        try lookup.readers.readUserData { userData in
            for (index, item) in page.items.enumerated() {
                page.items[index].artistID = try ArtistRepository(userData).id(of: item.name)
            }
        }
        return page
    }

    /// Where each initial begins among the items of `page`. It is empty unless their order is alphabetical.
    public func letters(of kind: BrowsePage.Kind, matching query: SongQuery) throws -> [LetterPlace] {
        try list(of: kind, matching: query).letters()
    }

    private func list(of kind: BrowsePage.Kind, matching query: SongQuery) throws -> BrowseList {
        let selection = try select(query.filter)
        return switch kind {
        case .songs: try selection.listOfSongs(order: query.order)
        case .albums: try selection.listOfAlbums(order: query.order, library: columnTable())
        case .names(let tag): try selection.listOfNames(of: tag, order: query.order)
        }
    }

    /// The album of every song. One that has vanished has that of the song that stands in for it.
    public func albumMap() throws -> AlbumMap {
        var map = try columnTable().albumMap()
        for (missing, present) in try records.successors() { map.put(missing, in: map[present]) }
        return map
    }

    /// Only their URIs and times are filled in.
    public func subfolders(of folder: URI) throws -> [Folder] { try lookup.folderTable.children(of: folder) }

    /// The URIs of the songs directly in a folder, hidden ones too.
    public func songURIs(in folder: URI) throws -> [URI] { try lookup.songTable.songs(in: folder).map(\.uri) }

    /// The tracks into which a cue sheet beside this file divides it.
    public func cueTracks(of file: URI) throws -> [SongID] {
        let tracks = try lookup.songTable.songs(lookup.folderTable.cueSheets(in: file.parent).flatMap(\.songs))
        return tracks.filter { $0.song.container == file }.map(\.id)
    }

    public func songCount(below folder: URI) throws -> Int { try lookup.folderTable.songs(below: folder)?.count ?? 0 }

    /// Visits folders, each with a range of its songs, until about `songLimit` have been seen.
    /// `visit` returns how many of the songs it has taken, or nil to leave the folder for the next call.
    /// Returns where to go on, or nil at the end.
    public func walk(from cursor: TreeCursor, songLimit: Int, visit: (Folder, Range<Int>) throws -> Int?) throws
        -> TreeCursor?
    {
        var firstSong = cursor.songsDone
        var budget = songLimit
        var next: TreeCursor?
        try lookup.folderTable.forEachFolder(below: cursor.root, from: cursor.folderKey) { folder, sortKey in
            let part = (firstSong..<firstSong + max(0, budget)).clamped(to: folder.songs.indices)
            let end = try (budget > 0 ? visit(folder, part) : nil).map { part.lowerBound + $0 }
            guard end == folder.songs.count else {
                next = cursor
                next?.folderKey = sortKey()
                next?.songsDone = end ?? part.lowerBound
                return false
            }
            firstSong = 0
            // The folder counts too, so that a run of empty ones also ends a batch.
            budget -= part.count + 1
            return true
        }
        return next
    }

    public func statistics() throws -> LibraryStatistics {
        let tags = TagRepository(database)
        let total = try select(.everything).total()
        return LibraryStatistics(
            artists: try tags.valueCount(of: .artist), albums: try tags.valueCount(of: .album), total: total,
            updated: try MetadataTable(database).value(.updated).map { min($0, Time.now) })
    }
}
