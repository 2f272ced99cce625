import Model
import Platform
import Repositories
import Text

/// Makes a `BrowsePage`. An artist or an album takes the place of the first of its songs in the order that is asked
/// for, and equals stand by name.
extension Selection {
    /// The songs of one artist or album.
    private struct Group {
        let firstRow: SongRow
        /// The rank of its album artist.
        let artist: ValueRank
        var count: SongCount = SongCount()
    }

    /// The tag that holds the sort form of each tag that has one.
    private static let sortTags: [Tag: Tag] = [
        .artist: .artistSort, .album: .albumSort, .albumArtist: .albumArtistSort, .title: .titleSort,
        .composer: .composerSort,
    ]

    func page(of kind: BrowsePage.Kind, order: SortOrder?, window: Range<Int>) throws -> BrowsePage {
        switch kind {
        case .artists:
            return try page(of: artists(in: order), window: window)
        case .albums:
            let albums = try sortedForPeople(by: order, thenBy: .album).groups(areAlbums: true)
            return try page(of: albums, window: window)
        case .songs:
            let songs = try sortedForPeople(by: order).rows
            let items = songs.within(window).map { BrowsePage.Item(song: table.songID(of: $0)) }
            return BrowsePage(total: songs.count, items: items)
        }
    }

    private func page(of groups: [Group], window: Range<Int>) throws -> BrowsePage {
        let artists = try table.column(.albumArtist).values
        let items = groups.within(window).map { group in
            BrowsePage.Item(
                song: table.songID(of: group.firstRow), artist: artists[Int(group.artist)], count: group.count)
        }
        return BrowsePage(total: groups.count, items: items)
    }

    private func artists(in order: SortOrder?) throws -> [Group] {
        let artists = try sortedForPeople(by: order, thenBy: .albumArtist).groups(areAlbums: false)
        let isByName = order == nil || order?.key == .tag(.albumArtist)
        guard isByName else { return artists }
        // The order of the songs is not enough here, since it follows only the first artist of each.
        let ascending = try sortedByName(artists)
        return order?.isDescending == true ? ascending.reversed() : ascending
    }

    // MARK: Sorting

    private func sortedForPeople(by order: SortOrder?, thenBy name: Tag) throws -> Selection {
        // A sort keeps the order of equals, so the lesser key goes first.
        try sortedForPeople(by: SortOrder(key: .tag(name), isDescending: false)).sortedForPeople(by: order)
    }

    /// Sorts by a tag's sort form, without regard to case and accents.
    /// Songs that lack it come last in either direction.
    private func sortedForPeople(by order: SortOrder?) throws -> Selection {
        guard let order, case .tag(let tag) = order.key, !tag.isNumber else {
            return Selection(table: table, rows: try sorted(by: order))
        }
        let column = try table.column(Self.sortTags[tag] ?? tag)
        let places = column.alphabeticalPlaces
        let mask = order.keyMask
        let sortedRows = sorted { row in
            let rank = Int(column.firstRank(of: row))
            return rank == 0 ? .max : places[rank] ^ mask
        }
        return Selection(table: table, rows: sortedRows)
    }

    private func sortedByName(_ artists: [Group]) throws -> [Group] {
        let names = try table.column(.albumArtist)
        let sortNames = try table.column(.albumArtistSort)
        let keys = artists.map { group in
            // A song's sort tag speaks only for the first of its artists.
            let isFirstArtist = names.firstRank(of: group.firstRow) == group.artist
            let sortRank = sortNames.firstRank(of: group.firstRow)
            let name = isFirstArtist ? sortNames.values[Int(sortRank)] : names.values[Int(group.artist)]
            return Folding.forgiving.apply(to: name).withPaddedNumbers
        }
        return artists.indices.sorted { keys[$0] < keys[$1] }.map { artists[$0] }
    }

    // MARK: Grouping

    /// The albums or the artists, in order of appearance. Songs without an album, or an artist, are in none.
    /// A song counts for each of its album artists, but its album is that of the first.
    private func groups(areAlbums: Bool) throws -> [Group] {
        let artists = try table.column(.albumArtist)
        let durations = try table.numbers(.duration)
        var groups: [Group] = []
        // The key has the album's rank in its high half, and the artist's in its low half.
        var indexByKey: [Int: Int] = [:]

        func add(_ row: SongRow, album: ValueRank, artist: ValueRank) {
            let key = Int(album) << 32 | Int(artist)
            let index = indexByKey[key] ?? groups.count
            if index == groups.count {
                indexByKey[key] = index
                groups.append(Group(firstRow: row, artist: artist))
            }
            groups[index].count.addSong(milliseconds: durations[Int(row)])
        }

        if areAlbums {
            let albums = try table.column(.album)
            for row in rows where albums.firstRank(of: row) != 0 {
                add(row, album: albums.firstRank(of: row), artist: artists.firstRank(of: row))
            }
        } else {
            for row in rows where artists.firstRank(of: row) != 0 {
                artists.forEachRank(of: row) { add(row, album: 0, artist: $0) }
            }
        }
        return groups
    }
}
