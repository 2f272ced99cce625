import Model
import Repositories

/// Gives albums their ids. An album keeps the one that most of its songs have had, whatever its name and folder are now.
///
/// Songs also vote for their earlier albums. So an album that is retagged song by song ends with the id that it began
/// with, and two that were joined by mistake each get their own back.
enum AlbumElection {
    /// One album's claim to one id.
    private struct Claim {
        let album: Int
        let id: AlbumID
        /// Whether any of its songs was last on that album.
        let isLatest: Bool
        let votes: Int
        let oldestSong: SongID

        func outranks(_ other: Claim) -> Bool {
            guard isLatest == other.isLatest else { return isLatest }
            return (other.votes, id, oldestSong) < (votes, other.id, other.oldestSong)
        }
    }

    /// The id of each album, or nil where it needs a new one. `isFree` tells whether no other album has an id.
    static func ids(
        of albums: [[SongID]], pasts: [SongID: AlbumPast], isFree: (AlbumID) throws -> Bool
    ) rethrows -> [AlbumID?] {
        var ids = [AlbumID?](repeating: nil, count: albums.count)
        var given: Set<AlbumID> = []
        let claims = albums.enumerated().flatMap { self.claims(ofAlbum: $0, songs: $1, pasts: pasts) }
        for claim in claims.sorted(by: { $0.outranks($1) }) where ids[claim.album] == nil {
            guard !given.contains(claim.id), try isFree(claim.id) else { continue }
            ids[claim.album] = claim.id
            given.insert(claim.id)
        }
        return ids
    }

    private static func claims(ofAlbum album: Int, songs: [SongID], pasts: [SongID: AlbumPast]) -> [Claim] {
        var votes: [AlbumID: Int] = [:]
        var latest: Set<AlbumID> = []
        for past in songs.compactMap({ pasts[$0] }) {
            for id in past.all.count > 1 ? Array(Set(past.all)) : past.all { votes[id, default: 0] += 1 }
            latest.formUnion(past.latest)
        }
        let oldestSong = songs.min() ?? .unknown
        return votes.map {
            Claim(album: album, id: $0, isLatest: latest.contains($0), votes: $1, oldestSong: oldestSong)
        }
    }
}
