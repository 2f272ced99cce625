import Model
import Platform
import Repositories
import Text

/// Makes a `BrowsePage`. An artist or an album takes the place of the first of its songs in the order that is asked
/// for, and equals stand by name.
extension Selection {
    /// The songs of one artist.
    private struct Artist {
        let firstRow: SongRow
        /// The rank of its name among the album artists.
        let rank: ValueRank
        var count: SongCount = SongCount()
    }

    /// The tag that holds the sort form of each tag that has one.
    static let sortTags: [Tag: Tag] = [
        .artist: .artistSort, .album: .albumSort, .albumArtist: .albumArtistSort, .title: .titleSort,
        .composer: .composerSort,
    ]

    func pageOfSongs(order: SortOrder?, window: Range<Int>) throws -> BrowsePage {
        let songs = try sortedForPeople(by: order).rows
        let items = songs.within(window).map { BrowsePage.Item(song: table.songID(of: $0)) }
        return BrowsePage(total: songs.count, items: items)
    }

    func pageOfArtists(order: SortOrder?, window: Range<Int>) throws -> BrowsePage {
        let names = try table.column(.albumArtist).values
        let artists = try artists(in: order)
        let items = artists.within(window).map { artist in
            BrowsePage.Item(
                song: table.songID(of: artist.firstRow), artist: names[Int(artist.rank)], count: artist.count)
        }
        return BrowsePage(total: artists.count, items: items)
    }

    private func artists(in order: SortOrder?) throws -> [Artist] {
        // A sort keeps the order of equals, so the lesser key goes first.
        let byName = try sortedForPeople(by: SortOrder(key: .tag(.albumArtist), isDescending: false))
        let artists = try byName.sortedForPeople(by: order).artists()
        let isByName = order == nil || order?.key == .tag(.albumArtist)
        guard isByName else { return artists }
        // The order of the songs is not enough here, since it follows only the first artist of each.
        let ascending = try sortedByName(artists)
        return order?.isDescending == true ? ascending.reversed() : ascending
    }

    // MARK: Sorting

    /// As `keys(for:)`, but a tag counts by its sort form, without regard to case and accents.
    func keysForPeople(_ order: SortOrder) throws -> [UInt32] {
        guard case .tag(let tag) = order.key, !tag.isNumber else { return try keys(for: order) }
        return try table.column(Self.sortTags[tag] ?? tag).alphabeticalKeys(of: rows, mask: order.keyMask)
    }

    private func sortedForPeople(by order: SortOrder?) throws -> Selection {
        guard let order else { return self }
        return Selection(table: table, rows: sorted(keys: try keysForPeople(order)))
    }

    private func sortedByName(_ artists: [Artist]) throws -> [Artist] {
        let names = try table.column(.albumArtist)
        let sortNames = try table.column(.albumArtistSort)
        let keys = artists.map { artist in
            // A song's sort tag speaks only for the first of its artists.
            let isFirstArtist = names.firstRank(of: artist.firstRow) == artist.rank
            let sortRank = sortNames.firstRank(of: artist.firstRow)
            let name = isFirstArtist ? sortNames.values[Int(sortRank)] : names.values[Int(artist.rank)]
            return Folding.forgiving.apply(to: name).withPaddedNumbers
        }
        return artists.indices.sorted { keys[$0] < keys[$1] }.map { artists[$0] }
    }

    // MARK: Grouping

    /// The album artists in order of appearance. A song counts for each of its own.
    private func artists() throws -> [Artist] {
        let names = try table.column(.albumArtist)
        let durations = try table.numbers(.duration)
        var artists: [Artist] = []
        var indexByRank = [Int?](repeating: nil, count: names.values.count)
        for row in rows where names.firstRank(of: row) != 0 {
            names.forEachRank(of: row) { rank in
                let index = indexByRank[Int(rank)] ?? artists.count
                if index == artists.count {
                    indexByRank[Int(rank)] = index
                    artists.append(Artist(firstRow: row, rank: rank))
                }
                artists[index].count.addSong(milliseconds: durations[Int(row)])
            }
        }
        return artists
    }
}
