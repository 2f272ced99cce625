import Model
import Repositories
import SQLite

/// Chooses the song that stands in for a missing one, and takes that back when the missing one returns.
///
/// It judges by what the library holds after a scan, and not by the order in which files came and went.
struct Succession {
    /// Only the song's own file stands higher, and that would be the song itself.
    private static let standingOfTrueCopy: Rank = Rank([false, true, true, true])

    private let identities: IdentityRepository
    private let heirs: HeirRepository
    private let songs: SongRepository

    init(userData: Database, index: Database) {
        identities = IdentityRepository(userData)
        heirs = HeirRepository(userData)
        songs = SongRepository(index)
    }

    /// Returns the songs whose inheritance it has changed, which are none if all was as it should be.
    func settle(_ id: SongID) throws -> [SongID] {
        guard let song = try identities.identity(id) else { return [] }
        let heir = song.isMissing ? try rightfulHeir(of: song) : nil
        return heir == song.heir ? [] : try [id] + heirs.setHeir(of: song, to: heir)
    }

    /// A new rip at the song's own path comes before any copy. An heir gives way only to one of a higher standing.
    private func rightfulHeir(of song: Identity) throws -> SongID? {
        guard let heir = try song.heir.flatMap(identities.identity) else {
            return try newRip(of: song) ?? bestCopy(of: song)?.id
        }
        let isRip = heir.signature.audioHash != song.signature.audioHash
        if isRip, try heirs.successor(of: heir.id) != nil { return heir.id }
        if let rip = try newRip(of: song) { return rip }
        if isRip { return try bestCopy(of: song)?.id ?? heir.id }
        // A copy that has vanished hands on what it has.
        guard !heir.isMissing else { return heir.id }
        let standing = try standing(of: heir, asHeirOf: song, hasClash: song.hasClash)
        guard standing < Self.standingOfTrueCopy, let best = try bestCopy(of: song) else { return heir.id }
        return best.standing > standing ? best.id : heir.id
    }

    /// The song at its path, if that is plainly the same one with other audio.
    private func newRip(of song: Identity) throws -> SongID? {
        guard let other = try identities.present(at: song.uri), other.signature.audioHash != song.signature.audioHash,
            let likeness = try likeness(ofPresent: other)
        else { return nil }
        let hasSameTags = song.signature.tagsHash == other.signature.tagsHash
        guard let former = song.likeness else { return hasSameTags ? other.id : nil }
        let isHalfWritten = hasSameTags && likeness.duration < former.duration
        return isHalfWritten || former.matches(likeness) ? other.id : nil
    }

    /// Of copies of one standing, the latest is the likeliest to be where the song has gone.
    private func bestCopy(of song: Identity) throws -> (id: SongID, standing: Rank)? {
        let candidates = try identities.copies(of: song.signature, arePresent: true)
        guard !candidates.isEmpty else { return nil }
        let earlierSelves = try heirs.withPredecessors([song.id]).compactMap(identities.identity)
        let copies = candidates.filter { copy in earlierSelves.contains { Self.areCopies($0, copy) } }
        let ranked = try copies.map { copy in
            let standing = try self.standing(of: copy, asHeirOf: song, hasClash: heirs.stickersClash(song.id, copy.id))
            let tieBreaker = [Int(copy.knownBefore.number), copy.uri.sharedEnding(with: song.uri)]
            return (id: copy.id, standing: standing, tieBreaker: Rank([], then: tieBreaker))
        }
        return ranked.max { ($0.standing, $0.tieBreaker) < ($1.standing, $1.tieBreaker) }.map { ($0.id, $0.standing) }
    }

    /// Two songs with the same audio are not copies if one scan first found both, with different tags.
    /// That is one recording on two albums.
    private static func areCopies(_ first: Identity, _ second: Identity) -> Bool {
        first.knownBefore != second.knownBefore || first.firstTagsHash == second.firstTagsHash
    }

    private func standing(of copy: Identity, asHeirOf song: Identity, hasClash: Bool) throws -> Rank {
        let hasItsTags = [copy.firstTagsHash, copy.signature.tagsHash].contains(song.signature.tagsHash)
        let hasItsAlbum = try hasItsTags || likeness(ofPresent: copy)?.albumHash == song.likeness?.albumHash
        return Rank([copy.signature.isOfSameFile(as: song.signature), !hasClash, hasItsTags, hasItsAlbum])
    }

    private func likeness(ofPresent song: Identity) throws -> Likeness? {
        try songs.song(song.id).flatMap { Likeness(of: $0.song) }
    }
}
