import Model
import Platform
import Repositories
import SQLite

/// All that a change to some folders can affect: their homes, the albums there, and those albums' other homes and kin.
struct AlbumReach {
    /// What each home that has been reached is divided into.
    private(set) var parts: [AlbumDraft] = []
    /// The albums that have been reached, as the index has them.
    private(set) var albums: [AlbumID: IndexedAlbum] = [:]
    private(set) var pasts: [SongID: AlbumPast] = [:]

    private let index: Database
    private let userData: Database
    private var seenHomes: Set<AlbumHome> = []
    private var seenKin: Set<Int> = []
    private var seenAlbums: Set<AlbumID> = []
    private var seenSongs: Set<SongID> = []

    init(index: Database, userData: Database) {
        self.index = index
        self.userData = userData
    }

    mutating func extend(homes: [AlbumHome], albums: [AlbumID]) throws {
        var waitingHomes = homes
        var waitingAlbums = albums
        while true {
            if let home = waitingHomes.popLast() {
                if seenHomes.insert(home).inserted { waitingAlbums += try read(home) }
            } else if let album = waitingAlbums.popLast() {
                if seenAlbums.insert(album).inserted { waitingHomes += try read(album, kindred: &waitingAlbums) }
            } else {
                return
            }
        }
    }

    /// Returns the albums that its songs were on, and those that they may join.
    private mutating func read(_ home: AlbumHome) throws -> [AlbumID] {
        var songs: [AlbumSong] = []
        for folder in try home.folders(in: FolderRepository(index)) {
            let tags = try SongRepository(index).albumTags(of: folder.songs)
            let disc = DiscName(folder.uri.fileName)?.number
            for id in folder.songs where seenSongs.insert(id).inserted {
                if let tags = tags[id] {
                    songs.append(AlbumSong(id: id, tags: tags, discOfFolder: disc, after: songs.last))
                }
            }
        }
        let newParts = AlbumRules.divide(songs, in: home)
        let newPasts = try AlbumPastRepository(userData).pasts(of: songs.map(\.id))
        parts += newParts
        pasts.merge(newPasts) { _, new in new }
        let present = try AlbumRepository(index).albums(of: songs.map(\.id))
        return try present + newPasts.values.flatMap(\.latest) + newParts.flatMap { try albums(ofKin: $0.kin?.hash) }
    }

    /// Returns the homes of its songs that have not been reached.
    private mutating func read(_ id: AlbumID, kindred: inout [AlbumID]) throws -> [AlbumHome] {
        guard let album = try AlbumRepository(index).album(id) else { return [] }
        albums[id] = album
        kindred += try albums(ofKin: album.kin)
        let unseen = try SongRepository(index).songs(album.songs.filter { !seenSongs.contains($0) })
        return Set(unseen.map(\.song.fileURI.parent)).map(AlbumHome.init)
    }

    /// Each kin's albums are given once.
    private mutating func albums(ofKin kin: Int?) throws -> [AlbumID] {
        guard let kin, seenKin.insert(kin).inserted else { return [] }
        return try AlbumRepository(index).albums(ofKin: kin)
    }
}
