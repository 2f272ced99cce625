import Model
import Platform

/// Songs that are on one album, before that has its id.
struct AlbumDraft {
    /// What lets songs in different folders be one album.
    enum Kin: Hashable {
        case release(Bytes)
        case compilation(name: Bytes)
        /// Folders side by side, whose tags tell which disc each is.
        case discs(parent: URI, name: Bytes, artist: Bytes)

        /// The form that the index stores.
        var hash: Int {
            switch self {
            case .release(let id): StableHash(of: "release " + id).value
            case .compilation(let name): StableHash(of: "compilation " + name).value
            case .discs(let parent, let name, let artist):
                StableHash(of: ["discs", parent.bytes, name, artist].joined(by: "\n")).value
            }
        }
    }

    private static let variousArtists: Bytes = "Various Artists"

    let home: AlbumHome
    let kin: Kin?
    /// In the order of their folders.
    var songs: [AlbumSong]

    /// The songs by disc and track. Where those numbers are missing or repeat, the folders' order stays.
    var songsInOrder: [SongID] {
        let positions = songs.compactMap(\.position)
        let isNumbered = positions.count * 2 > songs.count && Set(positions).count == positions.count
        guard isNumbered else { return songs.map(\.id) }
        let last = AlbumSong.Position(disc: .max, track: .max)
        return songs.sorted { $0.position ?? last < $1.position ?? last }.map(\.id)
    }

    /// The album's name and artists, with their sort forms. Without an album tag, `Name` is that of its folder.
    var tags: Tags {
        var tags = Tags()
        addName(to: &tags)
        addArtists(to: &tags)
        return tags
    }

    private func addName(to tags: inout Tags) {
        guard let typical = Self.largest(of: songs.filter { !$0.name.isEmpty }, by: \.name).first,
            let name = typical.tags[.album]
        else { return tags.add(.name, home.uri.fileName) }
        let isSameOnAllDiscs = songs.allSatisfy { $0.tags[.album] == name }
        tags.add(.album, isSameOnAllDiscs ? name : typical.title)
        tags.add(.albumSort, typical.tags[.albumSort] ?? "")
    }

    /// The artist is the one that most songs name, and album artists count before artists.
    private func addArtists(to tags: inout Tags) {
        let withAlbumArtist = songs.filter(\.hasAlbumArtist)
        let voters = withAlbumArtist.isEmpty ? songs.filter { !$0.artist.isEmpty } : withAlbumArtist
        let majority = Self.largest(of: voters, by: \.artist)
        let artistTags = TagSet(tags: [withAlbumArtist.isEmpty ? .artist : .albumArtist])
        // The shortest credit has no guests.
        guard let plainest = majority.min(by: { $0.tags.byteCount(of: artistTags) < $1.tags.byteCount(of: artistTags) })
        else { return }
        guard majority.count * 2 > voters.count else { return tags.add(.albumArtist, Self.variousArtists) }
        for artist in plainest.tags.valuesWithFallback(.albumArtist) { tags.add(.albumArtist, artist) }
        let sortName = plainest.tags[.albumArtistSort] ?? (plainest.hasAlbumArtist ? nil : plainest.tags[.artistSort])
        tags.add(.albumArtistSort, sortName ?? "")
    }

    private static func largest(of songs: [AlbumSong], by key: (AlbumSong) -> Bytes) -> [AlbumSong] {
        songs.divided(by: key).max { $0.count < $1.count } ?? []
    }
}

extension Array {
    /// The elements that share a key, in the order of each key's first appearance.
    func divided<Key: Hashable>(by key: (Element) -> Key) -> [[Element]] {
        let keys = map(key)
        if keys.allSatisfy({ $0 == keys[0] }) { return isEmpty ? [] : [self] }
        var groups: [[Element]] = []
        var indexByKey: [Key: Int] = [:]
        for (element, key) in zip(self, keys) {
            let index = indexByKey[key] ?? groups.count
            if index == groups.count {
                indexByKey[key] = index
                groups.append([])
            }
            groups[index].append(element)
        }
        return groups
    }
}
