import Model
import Platform
import Repositories
import Text

/// A window on the artists, albums or songs that match a filter, in an order meant for people.
public struct BrowsePage: Sendable {
    public enum Kind: Sendable { case artists, albums, songs }

    public struct Item: Sendable {
        /// The first of its songs.
        public let song: SongID
        /// Of an artist or an album.
        public var artist: Bytes = ""
        public var count: SongCount = SongCount()

        public var reference: SongReference { .library(song) }
    }

    /// Counted without the window.
    public let total: Int
    public let items: [Item]
}

extension CatalogSnapshot {
    /// An artist or album takes the place of the first of its songs in that order. Equals stand by name.
    public func page(of kind: BrowsePage.Kind, matching query: SongQuery) throws -> BrowsePage {
        var selection = try select(query.filter)
        let name: SortOrder.Key? = kind == .songs ? nil : .tag(kind == .albums ? .album : .albumArtist)
        for order in [name.map { SortOrder(key: $0, isDescending: false) }, query.order] {
            selection.rows = try selection.sortedForPeople(by: order)
        }
        guard kind == .songs else {
            var groups = try selection.groups(areAlbums: kind == .albums)
            if kind == .artists, query.order?.key ?? name == name {
                groups = try selection.sortedByArtist(groups)
                if query.order?.isDescending == true { groups.reverse() }
            }
            let artists = try selection.table.column(.albumArtist).values
            let items = groups.within(query.window).map {
                BrowsePage.Item(
                    song: selection.table.songID(of: $0.row), artist: artists[Int($0.artist)], count: $0.count)
            }
            return BrowsePage(total: groups.count, items: items)
        }
        let items = selection.rows.within(query.window).map { BrowsePage.Item(song: selection.table.songID(of: $0)) }
        return BrowsePage(total: selection.rows.count, items: items)
    }
}

extension Selection {
    /// With its first row, and the rank of its artist.
    fileprivate typealias Group = (row: Int32, artist: Int32, count: SongCount)

    private static let sortTags: [Tag: Tag] = [
        .artist: .artistSort, .album: .albumSort, .albumArtist: .albumArtistSort, .title: .titleSort,
        .composer: .composerSort,
    ]

    /// By a tag's sort form, without regard to case and accents. Songs that lack it come last in either direction.
    fileprivate func sortedForPeople(by order: SortOrder?) throws -> [Int32] {
        guard let order, case .tag(let tag) = order.key, !tag.isNumber else { return try sorted(by: order) }
        let column = try table.column(Self.sortTags[tag] ?? tag)
        let (places, flip) = (column.alphabeticalPlaces, order.isDescending ? UInt32.max : 0)
        return sorted { row in
            let rank = Int(column.firstRank(of: row))
            return rank == 0 ? .max : places[rank] ^ flip
        }
    }

    /// In order of appearance. A song counts for each of its album artists, but its album is that of the first.
    fileprivate func groups(areAlbums: Bool) throws -> [Group] {
        let (artists, durations) = (try table.column(.albumArtist), try table.numbers(.duration))
        let albums = areAlbums ? try table.column(.album) : nil
        var (groups, places): ([Group], [Int: Int]) = ([], [:])
        for row in rows where (albums ?? artists).firstRank(of: row) != 0 {
            func count(for artist: Int32) {
                let key = Int(albums?.firstRank(of: row) ?? 0) << 32 | Int(artist)
                let place = places[key] ?? groups.count
                if place == groups.count {
                    places[key] = place
                    groups.append((row, artist, SongCount()))
                }
                groups[place].count.songs += 1
                groups[place].count.milliseconds += Int(durations[Int(row)])
            }
            if areAlbums { count(for: artists.firstRank(of: row)) } else { artists.forEachRank(of: row, count) }
        }
        return groups
    }

    /// A song's sort tag speaks only for the first of its artists.
    fileprivate func sortedByArtist(_ groups: [Group]) throws -> [Group] {
        let (names, sortNames) = (try table.column(.albumArtist), try table.column(.albumArtistSort))
        let keys = groups.map { row, artist, _ in
            let isFirst = names.firstRank(of: row) == artist
            let name = isFirst ? sortNames.values[Int(sortNames.firstRank(of: row))] : names.values[Int(artist)]
            return Folding.forgiving.apply(to: name).withPaddedNumbers
        }
        return groups.indices.sorted { keys[$0] < keys[$1] }.map { groups[$0] }
    }
}
