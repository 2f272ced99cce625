import Model
import Platform
import Repositories

extension Selection {
    /// The selected songs of one album.
    private struct Album {
        let id: AlbumID
        /// The song that gives it its place, and that song's key.
        var song: SongID
        var key: UInt32
        var place: Int32
        var count: SongCount = SongCount()
    }

    /// The albums of these songs. A name or an artist is the album's own; any other order follows its songs.
    func listOfAlbums(order: SortOrder?, library: ColumnTable) throws -> BrowseList {
        let table = try library.albums()
        let ownKeys = order.flatMap { Self.ownKeys(for: $0, in: table) }
        let songKeys = try ownKeys == nil ? order.map(keysForPeople) : nil
        let albums = try albums(keys: songKeys, map: library.albumMap(), rowCount: table.tags.count)

        let albumRows = albums.map(\.id.number)
        let nameKeys = table.column(.albumSort).alphabeticalKeys(of: albumRows, mask: 0)
        let keys = ownKeys?(albumRows) ?? albums.map(\.key)
        // A sort keeps the order of equals, so the lesser key goes first.
        var sorted = albums.indices.map { KeyedRow(key: nameKeys[$0], row: SongRow($0)) }
        sorted.sortByKey()
        sorted = sorted.map { KeyedRow(key: keys[Int($0.row)], row: $0.row) }
        sorted.sortByKey()

        let listed = sorted.map { albums[Int($0.row)] }
        func item(at position: Int) -> BrowsePage.Item {
            let album = listed[position]
            return BrowsePage.Item(
                album: album.id, tags: table.tags[Int(album.id.number)], song: album.song, count: album.count)
        }
        let column = order.map { Self.ownColumn(for: $0, in: table) } ?? table.column(.albumSort)
        return BrowseList(
            count: listed.count, item: item,
            sortName: column.map { column in { column.firstValue(of: listed[$0].id.number) } })
    }

    /// Nil unless the order goes by an album's own name or artist.
    private static func ownColumn(for order: SortOrder, in table: AlbumTable) -> TagColumn? {
        guard case .tag(let tag) = order.key else { return nil }
        let sortTag = sortTags[tag] ?? tag
        return sortTag == .albumSort || sortTag == .albumArtistSort ? table.column(sortTag) : nil
    }

    /// What gives albums their keys, for an order that does not depend on their songs.
    private static func ownKeys(for order: SortOrder, in table: AlbumTable) -> (([SongRow]) -> [UInt32])? {
        if case .random(let seed) = order.key { return { $0.map { randomKey(for: $0, seed: seed) } } }
        return ownColumn(for: order, in: table).map { column in { column.alphabeticalKeys(of: $0, mask: order.keyMask) }
        }
    }

    /// The albums in order of appearance. `keys` has one for each row.
    private func albums(keys: [UInt32]?, map: AlbumMap, rowCount: Int) throws -> [Album] {
        let durations = try table.numbers(.duration)
        var albums: [Album] = []
        var indexByAlbum = [Int32](repeating: -1, count: rowCount)
        for (position, song) in songIDs.enumerated() {
            let slot = map[song]
            let albumRow = Int(slot.album.number)
            guard albumRow > 0, albumRow < rowCount else { continue }
            let key = keys?[position] ?? 0
            if indexByAlbum[albumRow] < 0 {
                indexByAlbum[albumRow] = Int32(albums.count)
                albums.append(Album(id: slot.album, song: song, key: key, place: slot.place))
            }
            let index = Int(indexByAlbum[albumRow])
            if key < albums[index].key || (key == albums[index].key && slot.place < albums[index].place) {
                albums[index] = Album(
                    id: slot.album, song: song, key: key, place: slot.place, count: albums[index].count)
            }
            albums[index].count.addSong(milliseconds: durations[Int(rows[position])])
        }
        return albums
    }
}
