import Model
import Platform
import Text

/// The artists of the albums and of the songs, in one generation of the index.
final class ArtistShelf: Sendable {
    /// One artist.
    struct Artist: Sendable {
        /// Empty for the artist of the albums that name none.
        let name: Bytes
        var sortName: Bytes?
        /// Whether it is an album artist.
        let hasOwnAlbums: Bool
        /// Its own albums or, if it has none, those that it has songs on.
        var albums: [AlbumID] = []

        /// Its sort name, without case and accents.
        var sortKey: Bytes { Folding.forgiving.apply(to: sortName ?? name).withPaddedNumbers }
    }

    /// By sort name.
    let artists: [Artist]
    private let placesByName: [Bytes: Int]
    private let cachedNames: Locked<NameIndex?> = Locked(nil)

    init(of library: ColumnTable) throws {
        let albums = try library.albumShelf().albums
        var byName: [Bytes: Artist] = [:]
        for album in albums {
            let names = album.artists
            for name in Set(names) {
                byName[name, default: Artist(name: name, hasOwnAlbums: true)].albums.append(album.id)
            }
            // A sort tag speaks only for the first of several artists.
            if let sortName = album.tags[.albumArtistSort] { byName[names[0]]?.sortName = sortName }
        }

        let performers = try library.column(.artist)
        var albumsByRank = [[AlbumID]](repeating: [], count: performers.values.count)
        for album in albums {
            for song in album.songs {
                performers.forEachRank(of: song) { rank in
                    if albumsByRank[Int(rank)].last != album.id { albumsByRank[Int(rank)].append(album.id) }
                }
            }
        }
        for (rank, albums) in albumsByRank.enumerated().dropFirst() where !albums.isEmpty {
            let name = performers.values[rank]
            if byName[name] == nil { byName[name] = Artist(name: name, hasOwnAlbums: false, albums: albums) }
        }

        let keyed = byName.values.map { (key: $0.sortKey, artist: $0) }
        artists = keyed.sorted { ($0.key, $0.artist.name) < ($1.key, $1.artist.name) }.map(\.artist)
        placesByName = Dictionary(uniqueKeysWithValues: zip(artists.map(\.name), artists.indices))
    }

    subscript(name: Bytes) -> Artist? { placesByName[name].map { artists[$0] } }

    var names: NameIndex { cachedNames.loading { NameIndex(artists.map { (name: $0.name, context: "") }) } }
}
