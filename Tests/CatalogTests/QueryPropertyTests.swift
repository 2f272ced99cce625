import Model
import Platform
import Testing
import Text

@testable import Catalog

/// The indexed engine against the plainest code that could answer the same question.
@Suite struct QueryPropertyTests {
    /// The large library spans two chunks of each column, and its broad filters pass the limit of the few-rows path.
    /// The middle one is first asked in the midst of a first scan.
    @Test(arguments: [(1, 2100, 3, 25), (2, 450, 3, 30), (3, 40, 8, 50)])
    func queriesAgreeWithNaiveAnswers(seed: UInt64, size: Int, rounds: Int, filters: Int) throws {
        let model = try RandomLibrary(seed: seed, count: size, isStillLoading: seed == 2)
        var fewRowAnswers = 0
        var columnAnswers = 0
        var boundedAnswers = 0
        for _ in 0..<rounds {
            for filter in try [.everything] + (0..<filters).map({ _ in try model.someFilter() }) {
                let expected = try model.songs.filter { try model.song($0, passes: filter) }
                try model.catalog.withSnapshot { snapshot in
                    let selection = try snapshot.select(filter)
                    let note: Comment = "\(filter.expression) \(filter)"
                    let isSame = selection.rows.map(selection.table.songID) == expected.map(\.id)
                    try #require(isSame, note)
                    if !expected.isEmpty {
                        if selection.table is RowTable { fewRowAnswers += 1 } else { columnAnswers += 1 }
                    }
                    let query = someQuery(with: filter, model)
                    try checkOrder(of: query, in: snapshot, expected)
                    boundedAnswers += try checkBoundedLookup(of: query, in: snapshot, expected)
                    try checkTotals(selection, expected, by: model.pick(RandomLibrary.tags))
                    try checkList(selection, expected, model)
                    try checkHistory(of: query, in: snapshot, expected, model)
                }
            }
            try model.churn()
        }
        #expect(fewRowAnswers >= 10 && columnAnswers >= 10)
        #expect(boundedAnswers >= 5)
    }

    @Test func everyWordMatchesAlikeUnderEveryComparison() throws {
        let model = try RandomLibrary(seed: 4, count: 120)
        for word in RandomLibrary.words {
            for folding in [Folding.exact, .caseless, .forgiving] {
                for comparison in [TextPattern.Comparison.equals, .contains, .startsWith] {
                    let filter = Filter.tag(.title, try TextPattern(comparison, word, folding: folding))
                    let expected = try model.songs.filter { try filter.matches($0) }.compactMap(\.id)
                    // A double negation hides the condition from the indexes.
                    for asked in [filter, .not(.not(filter))] {
                        let found = try model.catalog.withSnapshot { try $0.find(SongQuery(filter: asked)) }
                        #expect(found == expected, "\(comparison) \(folding) \(word.text.debugDescription)")
                    }
                }
            }
        }
    }

    @Test func aFolderThatDoesNotExistIsAnError() throws {
        let model = try RandomLibrary(seed: 5, count: 10)
        #expect(throws: Failure.noSuchDirectory) {
            try model.catalog.withSnapshot { try $0.find(SongQuery(filter: .base("Roc"))) }
        }
    }

    private func someQuery(with filter: Filter, _ model: RandomLibrary) -> SongQuery {
        let key = model.pick([.modified, .added] + RandomLibrary.tags.map(SortOrder.Key.tag))
        let order = SortOrder(key: key, isDescending: model.chance(oneIn: 2))
        return SongQuery(filter: filter, order: order, window: model.pick([0..<Int.max, 0..<Int.max, 3..<40]))
    }

    private func checkOrder(of query: SongQuery, in snapshot: CatalogSnapshot, _ songs: [Song]) throws {
        let order = try #require(query.order)
        let key = order.key
        let keys: [(Int, Bytes)] = songs.map { song in
            guard case .tag(let tag) = key else { return (key == .added ? song.added ?? 0 : song.modified ?? 0, "") }
            let value = song.tags.valuesWithFallback(tag).first ?? ""
            return tag.isNumber ? (value.integer ?? 0, "") : (0, value)
        }
        let sorted = songs.indices.sorted { order.isDescending ? keys[$0] > keys[$1] : keys[$0] < keys[$1] }
        let found = try snapshot.find(query)
        let isSame = found == sorted.within(query.window).map { songs[$0].id }
        try #require(isSame, "\(query.filter.expression) sorted by \(order)")
    }

    /// Asks with and without the query's order and window. Returns how often the look-up answered with any songs.
    private func checkBoundedLookup(of query: SongQuery, in snapshot: CatalogSnapshot, _ songs: [Song]) throws -> Int {
        var answers = 0
        for asked in [query, SongQuery(filter: query.filter)] {
            guard let few = try snapshot.lookup.fewSongIDs(for: asked) else { continue }
            let isSame =
                try snapshot.lookup.songs(few) == snapshot.find(asked).map { id in songs.first { $0.id == id } }
            try #require(isSame, "bounded look-up of \(asked)")
            if !few.isEmpty { answers += 1 }
        }
        return answers
    }

    private func checkHistory(
        of query: SongQuery, in snapshot: CatalogSnapshot, _ songs: [Song], _ model: RandomLibrary
    ) throws {
        let ids = Set(songs.compactMap(\.id))
        let expected = model.plays.filter { ids.contains($0.song) }.reversed().sorted { $0.time > $1.time }
        let isSame =
            try snapshot.history(matching: query.filter, window: query.window) == Array(expected.within(query.window))
        try #require(isSame, "history of \(query.filter.expression)")
    }

    private func checkTotals(_ selection: Selection, _ songs: [Song], by tag: Model.Tag) throws {
        func count(_ songs: [Song]) -> [Int] {
            [songs.count, songs.reduce(0) { $0 + ($1.duration?.milliseconds ?? 0) }]
        }
        let total = try selection.total()
        #expect([total.songs, total.milliseconds] == count(songs))
        let (values, counts) = try selection.totals(by: tag)
        let found = counts.indices.filter { counts[$0].songs > 0 }.map {
            "\(values[$0]) \([counts[$0].songs, counts[$0].milliseconds])"
        }
        let isSame = found == groups(of: songs, by: tag).map { "\($0.key) \(count($0.value))" }
        try #require(isSame, "totals of \(songs.count) songs by \(tag) from \(type(of: selection.table))")
    }

    private func checkList(_ selection: Selection, _ songs: [Song], _ model: RandomLibrary) throws {
        let tags = Array(RandomLibrary.tags.shuffled(using: &model.random).prefix(model.number(1..<4)))
        let window = model.pick([0..<Int.max, 1..<5])
        func lines(_ songs: [Song], level: Int) -> [Bytes] {
            guard level < tags.count else { return [] }
            return groups(of: songs, by: tags[level]).within(level == 0 ? window : 0..<Int.max).flatMap {
                ["\(level) \($0.key)"] + lines($0.value, level: level + 1)
            }
        }
        let listing = try selection.list(tags, window: window)
        let found: [Bytes] = listing.lines.map { "\($0.level) \(listing.levels[Int($0.level)].values[Int($0.rank)])" }
        let isSame = found == lines(songs, level: 0)
        try #require(isSame, "list of \(songs.count) songs by \(tags)")
    }

    /// A song is once in the group of each of its values, or else in that of the empty value.
    private func groups(of songs: [Song], by tag: Model.Tag) -> [(key: Bytes, value: [Song])] {
        var groups: [Bytes: [Song]] = [:]
        for song in songs {
            let values = song.tags.valuesWithFallback(tag)
            for value in values.isEmpty ? [""] : Set(values) { groups[value, default: []].append(song) }
        }
        return groups.sorted { $0.key < $1.key }
    }
}
