import Model
import Platform
import Repositories

/// The albums of one generation of the index, each with what its songs add up to.
final class AlbumShelf: Sendable {
    /// One album.
    struct Album: Sendable {
        let id: AlbumID
        let tags: Tags
        /// In the order of discs and tracks.
        let songs: [SongRow]
        var count: SongCount = SongCount()
        var added: Int = 0
        /// That of the first song that has one.
        var year: Int?

        var name: Bytes { AlbumShelf.name(in: tags) }
        var artists: [Bytes] { AlbumShelf.artists(in: tags) }
    }

    private static let unknownName: Bytes = "Unknown Album"

    /// By name.
    let albums: [Album]
    /// The places in `albums`, by artist and then by name.
    let placesByArtist: [Int]
    private let placesByID: [AlbumID: Int]
    private let cachedNames: Locked<NameIndex?> = Locked(nil)

    init(of library: ColumnTable) throws {
        let table = try library.albums()
        let map = try library.albumMap()
        var songsByRow = [[SongRow]](repeating: [], count: table.tags.count)
        for song in try library.order() {
            let row = Int(map[SongID(song)].album.number)
            if row > 0, row < songsByRow.count { songsByRow[row].append(song) }
        }

        let durations = try library.numbers(.duration)
        let added = try library.numbers(.added)
        let dates = try library.column(.date)
        let years = (0..<dates.values.count).map { TagBound.year(of: dates.values[$0]) }
        let rows = songsByRow.indices.filter { !songsByRow[$0].isEmpty }.map { SongRow($0) }
        let rowsByName = Self.sorted(rows, by: table.column(.albumSort))
        albums = rowsByName.map { row in
            let songs = songsByRow[Int(row)].sorted { map[SongID($0)].place < map[SongID($1)].place }
            var album = Album(id: AlbumID(row), tags: table.tags[Int(row)], songs: songs)
            for song in songs {
                album.count.addSong(milliseconds: durations[Int(song)])
                album.added = max(album.added, Int(added[Int(song)]))
                album.year = album.year ?? years[Int(dates.firstRank(of: song))]
            }
            return album
        }
        let places = Dictionary(uniqueKeysWithValues: zip(albums.map(\.id), albums.indices))
        placesByID = places
        placesByArtist = Self.sorted(rowsByName, by: table.column(.albumArtistSort)).compactMap { places[AlbumID($0)] }
    }

    subscript(id: AlbumID) -> Album? { placesByID[id].map { albums[$0] } }

    var names: NameIndex {
        cachedNames.loading { NameIndex(albums.map { (name: $0.name, context: $0.artists.joined(by: " ")) }) }
    }

    static func name(in tags: Tags) -> Bytes { tags[.album] ?? tags[.name] ?? unknownName }

    /// An album that names no artist has the one whose name is empty.
    static func artists(in tags: Tags) -> [Bytes] {
        let names = tags.values(.albumArtist)
        return names.isEmpty ? [""] : names
    }

    private static func sorted(_ rows: [SongRow], by column: TagColumn) -> [SongRow] {
        var keyed = zip(column.alphabeticalKeys(of: rows, mask: 0), rows).map(KeyedRow.init)
        keyed.sortByKey()
        return keyed.map(\.row)
    }
}
