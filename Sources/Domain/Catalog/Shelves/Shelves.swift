import DataFiles
import Model
import Platform
import Repositories

/// The library at one moment as apps browse it: artists, albums, songs and folders, each known by an id.
/// Lists give ids, and cards say all about a batch of them. It is lent on a worker, for one read transaction.
public struct Shelves {
    let snapshot: CatalogSnapshot
    let table: ColumnTable

    public init(_ snapshot: CatalogSnapshot) throws {
        self.snapshot = snapshot
        table = try snapshot.columnTable()
    }

    // MARK: From ids to things. Each throws if the library has no such thing.

    public func uri(of folder: FolderID) throws -> URI {
        guard let uri = try table.folderURIs()[folder] else { throw Failure.noSuchDirectory }
        return uri
    }

    /// The songs of an album, of an artist's albums, or in and below a folder.
    public func songs(of item: LibraryItem) throws -> [SongID] {
        switch item {
        case .song(let id): try [presentID(of: id)]
        case .album(let id): try album(id).songs.map(SongID.init)
        case .artist(let id): try albums(of: id).flatMap { try songs(of: .album($0)) }
        case .folder(let id): try snapshot.lookup.folderTable.songs(below: uri(of: id)) ?? []
        }
    }

    /// The oldest comes first.
    public func albums(of artist: ArtistID) throws -> [AlbumID] {
        try self.artist(artist).albums.map(album).sorted { $0.year ?? .max < $1.year ?? .max }.map(\.id)
    }

    public func folders(in folder: URI) throws -> [URI] { try snapshot.subfolders(of: folder).map(\.uri) }

    public func songs(directlyIn folder: URI) throws -> [SongID] { try snapshot.lookup.folder(at: folder)?.songs ?? [] }

    /// Where its star and its rating are kept.
    public func stickerTarget(of item: LibraryItem) throws -> StickerTarget {
        switch item {
        case .song(let id):
            return .song(try presentID(of: id))
        case .album(let id):
            return .filter(.record(.album(try album(id).id)))
        case .artist(let id):
            _ = try artist(id)
            return .filter(.record(.artist(id)))
        case .folder(let id):
            return .filter(.base(try uri(of: id)))
        }
    }

    /// For each of these songs, itself or the one that stands in for it. Nil if the library has neither.
    public func presentIDs(of songs: [SongID]) throws -> [SongID?] {
        let successors = try snapshot.records.successors()
        let added = try table.numbers(.added)
        return try songs.map { successors[$0] ?? $0 }.map { id in
            // A listed song has a date in the column, which spares a look-up.
            let isListed = added.indices.contains(Int(id.number)) && added[Int(id.number)] > 0
            return try isListed ? id : snapshot.lookup.presentSong(id)?.id
        }
    }

    public func count(_ songs: [SongID]) throws -> SongCount {
        try Selection(table: table, rows: table.rows(of: songs)).total()
    }

    private func presentID(of song: SongID) throws -> SongID { try snapshot.lookup.requireSong(song).id ?? song }

    func album(_ id: AlbumID) throws -> AlbumShelf.Album {
        guard let album = try table.albumShelf()[id] else { throw Failure(.missing, "No such album") }
        return album
    }

    func artist(_ id: ArtistID) throws -> ArtistShelf.Artist {
        let name = try withArtistIDs { try $0.shelvedName(of: id) }
        guard let name, let artist = try table.artistShelf()[name] else { throw Failure(.missing, "No such artist") }
        return artist
    }

    /// The table's transaction is apart from the index's.
    func withArtistIDs<Result>(_ body: (ArtistRepository) throws -> Result) throws -> Result {
        try snapshot.lookup.readers.readUserData { try body(ArtistRepository($0)) }
    }
}

extension ArtistRepository {
    /// As `id(of:)`, where the empty name is the unknown artist's.
    func id(ofShelved name: Bytes) throws -> ArtistID? { name.isEmpty ? .unknown : try id(of: name) }

    /// The reverse of `id(ofShelved:)`.
    func shelvedName(of id: ArtistID) throws -> Bytes? { id == .unknown ? "" : try name(of: id) }
}
