import Model
import Platform
import Repositories
import SQLite
import Text

public struct LibraryStatistics: Sendable {
    public let artists: Int
    public let albums: Int
    public let total: SongCount
    public let updated: Int?
}

/// A place in a walk through a folder and all below it, which lasts from one transaction to the next.
public struct TreeCursor: Sendable {
    let root: Bytes
    var key: Bytes?
    var songsDone: Int = 0
}

extension TreeCursor {
    public init(root: Bytes) { self.init(root: root, key: nil) }
}

/// The library at one moment. It is lent for the length of a closure, which is one read transaction.
public struct Catalog {
    /// Thrown on the event loop by work that belongs on a worker.
    struct TooMuchForTheLoop: Error {}

    /// The most rows that a query reads one by one; beyond it, columns are faster.
    public static let fewRows: Int = 400

    let database: Database
    let library: Library
    let isOnLoop: Bool

    public var songs: SongRepository { SongRepository(database) }
    var folders: FolderRepository { FolderRepository(database) }

    /// Call before work that grows with the library.
    public func leaveLoop() throws { if isOnLoop { throw TooMuchForTheLoop() } }

    /// Call before reading this many rows.
    public func expect(rows: Int) throws { if rows > Self.fewRows { try leaveLoop() } }

    /// Call before testing songs one by one: a regular expression can take seconds on a single value.
    func expectTests(of filter: Filter) throws {
        func cost(_ filter: Filter) -> Int {
            switch filter {
            case .tag(_, let pattern), .anyTag(let pattern), .uri(let pattern):
                pattern.comparison == .regularExpression ? 100 : 1
            case .not(let inner): cost(inner)
            case .all(let parts): parts.reduce(0) { $0 + cost($1) }
            default: 1
            }
        }
        if cost(filter) > 8 { try leaveLoop() }
    }

    func allSongs() throws -> AllSongs {
        try leaveLoop()
        let generation = try Facts(database).value(.generation) ?? 0
        return try AllSongs(database: database, cache: library.columns(generation: generation))
    }

    /// The root exists even in an empty library.
    public func folder(at path: Bytes) throws -> Folder? {
        try folders.folder(at: path) ?? (path.isEmpty ? Folder(path: "", modified: 0) : nil)
    }

    public func subfolders(of path: Bytes) throws -> [Folder] {
        let children = try folders.children(of: path, limit: isOnLoop ? Self.fewRows + 1 : -1)
        try expect(rows: children.count)
        return children
    }

    /// Visits folders, each with a range of its songs, until about `songLimit` have been seen. Returns where to go on.
    public func walk(from cursor: TreeCursor, songLimit: Int, visit: (Folder, Range<Int>) throws -> Void) throws
        -> TreeCursor?
    {
        try leaveLoop()
        var (skipped, budget, next): (Int, Int, TreeCursor?) = (cursor.songsDone, songLimit, nil)
        try folders.forEachFolder(below: cursor.root, from: cursor.key) { folder, key in
            let part = (skipped..<skipped + max(1, budget)).clamped(to: folder.songs.indices)
            if budget > 0 { try visit(folder, part) }
            if budget <= 0 || part.upperBound < folder.songs.count {
                next = TreeCursor(root: cursor.root, key: key(), songsDone: budget > 0 ? part.upperBound : 0)
            }
            (skipped, budget) = (0, budget - part.count - 1)
            return next == nil
        }
        return next
    }

    public func song(at uri: Bytes) throws -> Song? { try songs.song(at: uri)?.song }

    /// A queued song may be absent from the index for a while; then only its URI is known.
    public func song(_ reference: SongReference) throws -> Song {
        switch reference {
        case .other(let song): song
        case .library(let id): try songs.song(id)?.song ?? Song(id: id, uri: library.lastKnownURI(of: id))
        }
    }

    /// The song at this URI, or all songs below this folder.
    public func songIDs(at uri: Bytes) throws -> [SongID] {
        // A file with an embedded cue sheet is both, and stands for its tracks.
        guard try folder(at: uri) != nil else {
            guard let id = try songs.id(at: uri) else { throw Failure.noSuchDirectory }
            return [id]
        }
        guard let ids = try folders.songs(below: uri, limit: isOnLoop ? 10 * Self.fewRows : .max) else {
            throw TooMuchForTheLoop()
        }
        return ids
    }

    public func find(_ query: SongQuery) throws -> [SongID] {
        let stopsEarly = query.order == nil && query.window.upperBound <= Int32.max
        let selection = try select(query.filter, limit: stopsEarly ? query.window.upperBound : nil)
        return try selection.sorted(by: query.order).within(query.window).map(selection.table.songID)
    }

    public func statistics() throws -> LibraryStatistics {
        let tags = TagRepository(database)
        let total = try select(.everything).total()
        return LibraryStatistics(
            artists: try tags.valueCount(of: .artist), albums: try tags.valueCount(of: .album), total: total,
            updated: try Facts(database).value(.updated))
    }
}
