import Model
import Platform
import Repositories
import SQLite

public struct LibraryStatistics: Sendable {
    public let artists: Int
    public let albums: Int
    public let total: SongCount
    public let updated: Int?
}

/// The library at one moment. It is lent for the length of a closure, which is one read transaction.
public struct Catalog {
    /// Thrown on the event loop by work that belongs on a worker.
    struct TooMuchForTheLoop: Error {}

    /// The most rows that a query reads one by one; beyond it, columns are faster.
    static let fewRows: Int = 400

    let database: Database
    let library: Library
    let isOnLoop: Bool

    public var songs: SongRepository { SongRepository(database) }
    var folders: FolderRepository { FolderRepository(database) }

    /// Call before work that grows with the library.
    public func leaveLoop() throws { if isOnLoop { throw TooMuchForTheLoop() } }

    /// Call before reading this many rows.
    public func expect(rows: Int) throws { if rows > Self.fewRows { try leaveLoop() } }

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

    public func tree(at path: Bytes, after key: Bytes?) throws -> (folders: [Folder], lastKey: Bytes?) {
        try leaveLoop()
        return try folders.tree(at: path, after: key, limit: 256)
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
        if let id = try songs.id(at: uri) { return [id] }
        guard try folder(at: uri) != nil else { throw Failure.noSuchDirectory }
        guard let ids = try folders.songs(below: uri, limit: isOnLoop ? 10 * Self.fewRows : .max) else {
            throw TooMuchForTheLoop()
        }
        return ids
    }

    public func find(_ query: SongQuery) throws -> [SongID] {
        let selection = try select(query.filter)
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
