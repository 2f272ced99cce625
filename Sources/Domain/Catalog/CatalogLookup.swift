import DataFiles
import Model
import Platform
import Repositories
import SQLite

/// The library at one moment, for questions whose cost does not grow with it. It is lent for one read transaction.
public struct CatalogLookup {
    let database: Database
    let readers: DatabaseReaders

    var songTable: SongRepository { SongRepository(database) }
    var folderTable: FolderRepository { FolderRepository(database) }

    public func songID(at uri: URI) throws -> SongID? { try songTable.id(at: uri) }

    public func song(at uri: URI) throws -> Song? { try songTable.song(at: uri)?.song }

    /// For a song that has vanished, this is the one that stands in for it. Without one, only its last URI is known.
    public func song(_ reference: SongReference) throws -> Song {
        switch reference {
        case .other(let song): song
        case .library(let id): try knownSong(id) ?? Song(id: id, uri: URI("missing-song-\(id.number)"))
        }
    }

    /// The song, or else the one that stands in for it. Nil if the library has neither.
    public func presentSong(_ id: SongID) throws -> Song? {
        if let indexed = try songTable.song(id) { return indexed.song }
        let successor = try readers.lookUpInUserData { try HeirRepository($0).successor(of: id) }
        return try successor.flatMap { try songTable.song($0.id) }?.song
    }

    /// As `presentSong`, but throws if the library has neither.
    public func requireSong(_ id: SongID) throws -> Song {
        guard let song = try presentSong(id) else { throw Failure.noSuchSong }
        return song
    }

    /// As `song`, but nil for an id that no song has ever had.
    public func knownSong(_ id: SongID) throws -> Song? {
        try presentSong(id)
            ?? readers.lookUpInUserData { try IdentityRepository($0).identity(id) }.map { Song(id: id, uri: $0.uri) }
    }

    /// Where the song was left.
    public func bookmark(in song: SongID) throws -> TimeSpan? {
        try readers.lookUpInUserData { try BookmarkRepository($0).position(in: song) }
    }

    /// The present form of the song that was at this URI before it moved or vanished.
    public func songID(formerlyAt uri: URI) throws -> SongID? {
        try readers.lookUpInUserData { try FormerURIRepository($0).song(formerlyAt: uri) }.flatMap(presentSong)?.id
    }

    /// The song that was at this URI before it moved or vanished.
    public func pin(forSongFormerlyAt uri: URI) throws -> SongPin? {
        try readers.lookUpInUserData { database in
            let song = try FormerURIRepository(database).song(formerlyAt: uri).flatMap(
                IdentityRepository(database).identity)
            return song.map { SongPin(song: $0.id, audioHash: $0.signature.audioHash) }
        }
    }

    /// The present form of the song that a playlist's entry is pinned to.
    public func songID(pinnedBy pin: SongPin) throws -> SongID? {
        let identity = try readers.lookUpInUserData { try IdentityRepository($0).identity(pin.song) }
        return identity?.signature.audioHash == pin.audioHash ? try presentSong(pin.song)?.id : nil
    }

    /// Lends each song's URI and packed tags without copying them, together with its index in `ids`.
    /// Songs that the index lacks are left out.
    public func withSongs(
        _ ids: ArraySlice<SongID>,
        _ visit: (Int, _ uri: Span<UInt8>, _ tags: Span<UInt8>, SongAttributes) throws -> Void
    ) throws {
        try songTable.withSongs(ids, visit)
    }

    /// The root exists even in an empty library.
    public func folder(at uri: URI) throws -> Folder? {
        try folderTable.folder(at: uri) ?? (uri.isRoot ? Folder(uri: .root, modified: 0) : nil)
    }

    /// When a scan of the whole source last came to its end, in seconds since 1970.
    public func lastScan(of source: Source) throws -> Int? { try ScanRepository(database).lastScan(of: source) }

    /// The songs without their containers, which no filter asks for. Those that the index lacks are left out.
    func songs(_ ids: [SongID]) throws -> [Song] {
        var songs: [Song] = []
        songs.reserveCapacity(ids.count)
        try songTable.withSongs(ids[...]) { index, uri, tags, attributes in
            var song = Song(id: ids[index], uri: URI(Bytes(uri)), tags: Tags(packed: Bytes(tags)))
            song.attributes = attributes
            songs.append(song)
        }
        return songs
    }

    /// The folders directly in this one; nil if they are many.
    func fewSubfolders(of folder: URI) throws -> [Folder]? {
        let children = try folderTable.children(of: folder, limit: Catalog.fewRows + 1)
        return children.count <= Catalog.fewRows ? children : nil
    }

    /// The song at this URI, or all songs below this folder; nil if they are more than `limit`.
    func songIDs(at uri: URI, limit: Int) throws -> [SongID]? {
        // A file with an embedded cue sheet is both a song and a folder, and stands for its tracks.
        if try folder(at: uri) != nil { return try folderTable.songs(below: uri, limit: limit) }
        guard let id = try songID(at: uri) else { throw Failure.noSuchDirectory }
        return [id]
    }

    /// The positions of the entries that match, sorted and cut as the query says.
    func positions(matching query: SongQuery, in entries: QueueEntries, cancellation: CancellationToken?) throws
        -> [Int]
    {
        var positions: [Int] = []
        var songsToSort: [Song] = []
        for (position, entry) in entries.enumerated() {
            try cancellation?.check()
            let song = try song(entry.reference)
            guard try self.song(song, passes: query.filter, priority: Int(entry.priority)) else { continue }
            positions.append(position)
            if query.order != nil { songsToSort.append(song) }
        }
        if let order = query.order, order.key == .priority {
            let sign = order.isDescending ? -1 : 1
            positions.sort { sign * Int(entries[$0].priority) < sign * Int(entries[$1].priority) }
        } else if let order = query.order {
            positions = try Selection(songs: songsToSort, lookup: self).sorted(by: order).map { positions[Int($0)] }
        }
        return Array(positions.within(query.window))
    }
}
