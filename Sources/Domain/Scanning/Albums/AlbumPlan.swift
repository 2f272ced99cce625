import Model
import Platform
import Repositories
import SQLite

/// What grouping some changed folders does to the albums of the index, and to their record in the user data.
struct AlbumPlan: Sendable {
    /// A song that is on another album than it last was.
    private struct Arrival {
        let song: SongID
        let album: AlbumID
        let hasPast: Bool
    }

    private(set) var changes: AlbumChanges = AlbumChanges()
    private var arrivals: [Arrival] = []
    private var artists: [Bytes] = []
    private var highestID: AlbumID

    /// For up to `folderLimit` of the folders that wait to be grouped.
    init(folderLimit: Int, index: Database, userData: Database) throws {
        let stored = AlbumRepository(index)
        let (folders, formerAlbums) = try stored.ungrouped(limit: folderLimit)
        var reach = AlbumReach(index: index, userData: userData)
        try reach.extend(homes: folders.map(AlbumHome.init), albums: formerAlbums)
        let drafts = AlbumRules.join(reach.parts)
        let songs = drafts.map(\.songsInOrder)
        let ids = try AlbumElection.ids(of: songs, pasts: reach.pasts) {
            try reach.albums[$0] != nil || stored.album($0) == nil
        }

        highestID = try max(stored.highestID(), AlbumPastRepository(userData).highestID())
        var outdated = reach.albums
        var names: Set<Bytes> = []
        for (index, draft) in drafts.enumerated() {
            let album = IndexedAlbum(
                id: ids[index] ?? newID(), kin: draft.kin?.hash, tags: draft.tags, songs: songs[index])
            if outdated[album.id] == album { outdated[album.id] = nil } else { changes.added.append(album) }
            names.formUnion(album.tags.artists + AlbumSong.artists(of: draft.songs))
            for song in album.songs where reach.pasts[song]?.own != album.id {
                arrivals.append(Arrival(song: song, album: album.id, hasPast: reach.pasts[song] != nil))
            }
        }
        changes.grouped = folders
        changes.removed = Array(outdated.keys)
        artists = names.sorted()
    }

    /// Writes the user data's part, which comes first.
    func record(in userData: Database) throws {
        let pasts = AlbumPastRepository(userData)
        try pasts.setHighestID(highestID)
        for arrival in arrivals { try pasts.record(arrival.song, isOn: arrival.album, hasPast: arrival.hasPast) }
        for name in artists { try ArtistRepository(userData).add(name) }
    }

    private mutating func newID() -> AlbumID {
        highestID = AlbumID(highestID.number &+ 1)
        return highestID
    }
}

extension Tags {
    /// The artists and the album artists.
    var artists: [Bytes] { values(.artist) + values(.albumArtist) }
}
