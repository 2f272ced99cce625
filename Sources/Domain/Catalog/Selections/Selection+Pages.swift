import Model
import Platform
import Repositories
import Text

/// Makes a `BrowseList`. A name or an album takes the place of the first of its songs in the order that is asked
/// for, and equals stand by name.
extension Selection {
    /// The songs that have one value of a tag.
    private struct Name {
        let firstRow: SongRow
        /// Its rank among the tag's values.
        let rank: ValueRank
        var count: SongCount = SongCount()
    }

    /// The tag that holds the sort form of each tag that has one.
    static let sortTags: [Tag: Tag] = [
        .artist: .artistSort, .album: .albumSort, .albumArtist: .albumArtistSort, .title: .titleSort,
        .composer: .composerSort,
    ]

    func listOfSongs(order: SortOrder?) throws -> BrowseList {
        let songs = try sortedForPeople(by: order).rows
        let column = try order.flatMap(alphabeticalColumn)
        return BrowseList(
            count: songs.count, item: { BrowsePage.Item(song: table.songID(of: songs[$0])) },
            sortName: column.map { column in { column.firstValue(of: songs[$0]) } })
    }

    func listOfNames(of tag: Tag, order: SortOrder?) throws -> BrowseList {
        let values = try table.column(tag).values
        let sortName = try sortNames(of: tag)
        let isByName = order == nil || order?.key == .tag(tag)
        // A sort keeps the order of equals, so the lesser key goes first.
        let byName = try sortedForPeople(by: SortOrder(key: .tag(tag), isDescending: false))
        var names = try byName.sortedForPeople(by: order).names(of: tag)
        if isByName {
            // The order of the songs is not enough here, since it follows only the first value of each.
            let keys = names.map { Folding.forgiving.apply(to: sortName($0)).withPaddedNumbers }
            names = names.indices.sorted { keys[$0] < keys[$1] }.map { names[$0] }
            if order?.isDescending == true { names.reverse() }
        }
        func item(at position: Int) -> BrowsePage.Item {
            let name = names[position]
            return BrowsePage.Item(
                song: table.songID(of: name.firstRow), name: values[Int(name.rank)], count: name.count)
        }
        return BrowseList(count: names.count, item: item, sortName: isByName ? { sortName(names[$0]) } : nil)
    }

    // MARK: Sorting

    /// As `keys(for:)`, but a tag counts by its sort form, without regard to case and accents.
    func keysForPeople(_ order: SortOrder) throws -> [UInt32] {
        try alphabeticalColumn(for: order)?.alphabeticalKeys(of: rows, mask: order.keyMask) ?? keys(for: order)
    }

    /// Nil unless the order goes by a text.
    private func alphabeticalColumn(for order: SortOrder) throws -> TagColumn? {
        guard case .tag(let tag) = order.key, !tag.isNumber else { return nil }
        return try table.column(Self.sortTags[tag] ?? tag)
    }

    private func sortedForPeople(by order: SortOrder?) throws -> Selection {
        guard let order else { return self }
        return Selection(table: table, rows: sorted(keys: try keysForPeople(order)))
    }

    private func sortNames(of tag: Tag) throws -> (Name) -> Bytes {
        let plain = try table.column(tag)
        let sortForms = try table.column(Self.sortTags[tag] ?? tag)
        return { name in
            // A song's sort tag speaks only for the first of its values.
            let isFirst = plain.firstRank(of: name.firstRow) == name.rank
            let sortForm = isFirst ? sortForms.firstValue(of: name.firstRow) : ""
            return sortForm.isEmpty ? plain.values[Int(name.rank)] : sortForm
        }
    }

    // MARK: Grouping

    /// The tag's values in order of appearance. A song counts for each of its own.
    private func names(of tag: Tag) throws -> [Name] {
        let column = try table.column(tag)
        let durations = try table.numbers(.duration)
        var names: [Name] = []
        var indexByRank = [Int?](repeating: nil, count: column.values.count)
        for row in rows where column.firstRank(of: row) != 0 {
            column.forEachRank(of: row) { rank in
                let index = indexByRank[Int(rank)] ?? names.count
                if index == names.count {
                    indexByRank[Int(rank)] = index
                    names.append(Name(firstRow: row, rank: rank))
                }
                names[index].count.addSong(milliseconds: durations[Int(row)])
            }
        }
        return names
    }
}
