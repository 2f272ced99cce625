import Model
import Platform
import Repositories

/// A window on the artists, albums or songs that match a filter, in an order meant for people.
public struct Shelf: Sendable {
    public enum Kind: Sendable { case artists, albums, songs }

    public struct Item: Sendable {
        /// The first of its songs.
        public let song: SongID
        public var count: SongCount = SongCount()
    }

    /// Counted without the window.
    public let total: Int
    public let items: [Item]
}

extension Catalog {
    /// An artist or album takes the place of the first of its songs in that order. Equals stand by name.
    public func shelf(of kind: Shelf.Kind, matching query: SongQuery) throws -> Shelf {
        try leaveLoop()
        var selection = try select(query.filter)
        let identity: [Tag] = kind == .songs ? [] : kind == .albums ? [.album, .albumArtist] : [.albumArtist]
        for order in [identity.first.map { SortOrder(key: .tag($0), isDescending: false) }, query.order] {
            selection.rows = try selection.sortedForPeople(by: order)
        }
        guard kind == .songs else {
            let groups = try selection.groups(by: identity)
            return Shelf(total: groups.count, items: Array(groups.within(query.window)))
        }
        let items = selection.rows.within(query.window).map { Shelf.Item(song: selection.table.songID(of: $0)) }
        return Shelf(total: selection.rows.count, items: items)
    }
}

extension Selection {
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

    /// By one or two tags, in order of appearance. Songs that lack the first belong to no group.
    fileprivate func groups(by tags: [Tag]) throws -> [Shelf.Item] {
        let (columns, durations) = (try tags.map(table.column), try table.numbers(.duration))
        var (groups, places): ([Shelf.Item], [UInt64: Int]) = ([], [:])
        for row in rows where columns[0].firstRank(of: row) != 0 {
            let key = columns.reduce(0) { $0 << 32 | UInt64($1.firstRank(of: row)) }
            let place = places[key] ?? groups.count
            if place == groups.count {
                places[key] = place
                groups.append(Shelf.Item(song: table.songID(of: row)))
            }
            groups[place].count.songs += 1
            groups[place].count.milliseconds += Int(durations[Int(row)])
        }
        return groups
    }
}
