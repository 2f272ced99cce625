import Model
import Platform
import Repositories
import Text

/// A filter is answered in one of three ways: by ranked search if it asks for words, from a few candidates if an index
/// can name them, and otherwise over whole columns.
extension CatalogSnapshot {
    /// A search of all tags looks up at most one value for this many songs of the library. Beyond that it uses columns.
    private static let songsPerValueLookedUp: Int = 200

    /// The matching songs, in the library's order if `isOrdered`.
    /// A search by words gives them best first instead, and may stop once it has `limit` of them.
    func select(_ filter: Filter, isOrdered: Bool = true, limit: Int? = nil) throws -> Selection {
        try lookup.checkFolders(in: filter)
        var conjuncts = filter.conjuncts
        for (index, conjunct) in conjuncts.enumerated() {
            guard case .ranked(let text) = conjunct else { continue }
            conjuncts.remove(at: index)
            return try rank(text, correctingTypos: true, others: .all(conjuncts), limit: limit)
        }
        let selection = try selectWithoutRanking(filter, isOrdered: isOrdered)
        guard selection.rows.isEmpty, let text = filter.textOfForgivingSearchOnAny, try wordIndex.isFilled() else {
            return selection
        }
        // No guesses at spelling here: scripts add to the queue whatever a search returns.
        return try rank(text, correctingTypos: false, others: .everything, limit: limit)
    }

    private func selectWithoutRanking(_ filter: Filter, isOrdered: Bool) throws -> Selection {
        let candidates = try candidates(for: filter)
        if let few = candidates?.songs, few.count <= Catalog.fewRows {
            return Selection(
                songs: try lookup.songs(matching: filter, among: few, isOrdered: isOrdered), lookup: lookup)
        }
        let table = try columnTable()
        var rows =
            try filter.album.map { table.rows(of: try AlbumRepository(database).songs(of: $0)) } ?? table.order()
        if let candidates { rows = table.rows(rows, among: candidates.songs) }
        return Selection(table: table, rows: try narrow(rows, by: candidates?.toTest ?? filter, in: table))
    }

    /// Some songs among which are all that match, and what they must still pass; nil if no index can tell.
    private func candidates(for filter: Filter) throws -> (songs: [SongID], toTest: Filter)? {
        guard !filter.hasRankedPart else { return nil }
        var conjuncts = filter.conjuncts
        for conjunct in conjuncts {
            if let ids = try lookup.exactCandidates(for: conjunct) { return (ids, filter) }
        }
        for (index, conjunct) in conjuncts.enumerated() {
            guard let ids = try substringCandidates(for: conjunct) else { continue }
            // No tag stands in for another here, so each candidate is a match.
            if case .anyTag = conjunct { conjuncts.remove(at: index) }
            return (ids, .all(conjuncts))
        }
        return nil
    }

    /// Candidates from the trigram table.
    private func substringCandidates(for filter: Filter) throws -> [SongID]? {
        let pattern: TextPattern
        // Nil stands for all tags.
        let searchedTags: [Tag?]
        var valueLimit = Catalog.fewRows
        var songLimit = Catalog.fewRows
        switch filter {
        case .tag(let tag, let wanted):
            pattern = wanted
            searchedTags = [tag] + tag.fallbacks
        case .anyTag(let wanted):
            pattern = wanted
            searchedTags = [nil]
            valueLimit = max(valueLimit, Int(try lookup.songTable.highestID().number) / Self.songsPerValueLookedUp)
            songLimit = .max
        default:
            return nil
        }
        // Folding can join neighbouring characters, so an exact substring need not be a folded one.
        guard pattern.folding != .exact, try TagLookups(database).areComplete() else { return nil }
        let tags = TagRepository(database)
        var keys: [TagValueKey] = []
        for tag in searchedTags {
            guard let values = try tags.candidates(containing: pattern.text, tag: tag, limit: valueLimit) else {
                return nil
            }
            keys += try values.filter { try pattern.matches($0.value) }.map(\.key)
        }
        return try lookup.songs(withAnyOf: keys, limit: songLimit)
    }

    /// Those of the rows that match, in their order. Each condition sees only the rows that the last one left.
    func narrow(_ rows: [SongRow], by filter: Filter, in table: ColumnTable) throws -> [SongRow] {
        func rowsWhere(_ field: NumberField, _ test: (Int) -> Bool) throws -> [SongRow] {
            let numbers = try table.numbers(field)
            return rows.filter { test(Int(numbers[Int($0)])) }
        }
        func rowsMarked(by mark: (inout RowSet) throws -> Void) rethrows -> [SongRow] {
            var marked = RowSet(rowCount: table.rowCount)
            try mark(&marked)
            return rows.filter(marked.contains)
        }
        func rowsMatching(_ pattern: TextPattern, in column: TagColumn, includingEmpty: Bool) throws -> [SongRow] {
            try column.rows(among: rows, matching: pattern, includingEmpty: includingEmpty, cancellation: cancellation)
        }
        try cancellation.check()
        guard !rows.isEmpty else { return [] }
        switch filter {
        case .tag(let tag, let pattern):
            return try rowsMatching(pattern, in: table.column(tag), includingEmpty: pattern.text.isEmpty)
        case .anyTag(let pattern):
            return try rowsMarked { marked in
                for column in try Tag.allCases.compactMap(table.plainColumn) {
                    for row in try rowsMatching(pattern, in: column, includingEmpty: false) { marked.insert(row) }
                }
            }
        case .tagBound(let bound):
            return try table.column(bound.tag).rows(among: rows, withValueWhere: bound.admits)
        case .uri(let pattern) where pattern.text.isEmpty:
            return pattern.comparison == .equals ? [] : rows
        case .uri(let pattern):
            return try rowsMarked { marked in
                try lookup.songTable.forEachURI { id, uri in
                    if id.number > 0, try pattern.matches(uri.bytes) { marked.insert(id.number) }
                }
            }
        case .base(let uri): return table.rows(rows, among: try lookup.songIDs(atOrBelow: uri, limit: .max) ?? [])
        case .ranked(let text): return table.rows(rows, among: try songs(withWordsOf: text))
        case .modifiedSince(let time): return try rowsWhere(.modified) { $0 >= time }
        case .addedSince(let time): return try rowsWhere(.added) { $0 >= time }
        case .recent(let event, let seconds): return try narrow(rows, by: event.since(Time.now - seconds), in: table)
        case .duration(let relation, let limit):
            return try rowsWhere(.duration) { $0 > 0 && relation.holds(TimeSpan.milliseconds($0), limit) }
        case .record(let record): return try narrow(rows, by: record, in: table)
        case .format(let wanted): return try rowsWhere(.format) { wanted.matches(AudioFormat(packed: $0)) }
        case .minimumPriority(let minimum): return minimum <= 0 ? rows : []
        case .all(let parts): return try parts.reduce(rows) { try narrow($0, by: $1, in: table) }
        case .any(let parts):
            return try rowsMarked { marked in
                for part in parts {
                    for row in try narrow(rows, by: part, in: table) { marked.insert(row) }
                }
            }
        case .not(let inner):
            var excluded = try narrow(rows, by: inner, in: table)[...]
            // Both lists have the same order, so one pass subtracts them.
            return rows.filter { row in
                guard row == excluded.first else { return true }
                excluded.removeFirst()
                return false
            }
        }
    }

    private func narrow(_ rows: [SongRow], by record: Filter.Record, in table: ColumnTable) throws -> [SongRow] {
        switch record {
        case .sticker(let test):
            return try table.stickers(named: test.name).rows(among: rows, passing: test, cancellation: cancellation)
        case .playedSince(let time):
            let earliest = max(time, 1)
            let history = try records.lastPlays()
            let stickers = try table.stickers(named: CountingSticker.lastPlayed)
            return rows.filter { history[SongID($0)] >= earliest || stickers.number(of: $0) >= Double(earliest) }
        case .album(let id):
            let map = try table.albumMap()
            return id == .unknown ? [] : rows.filter { map[SongID($0)].album == id }
        case .artist(let id):
            return try narrow(rows, by: lookup.filter(forSongsOf: id), in: table)
        }
    }
}

extension Filter {
    /// The words of a filter that is nothing but forgiving substring searches on `any`.
    fileprivate var textOfForgivingSearchOnAny: Bytes? {
        var texts: [Bytes] = []
        for conjunct in conjuncts {
            guard case .anyTag(let pattern) = conjunct, pattern.comparison == .contains, pattern.folding == .forgiving
            else { return nil }
            texts.append(pattern.text)
        }
        return texts.isEmpty ? nil : texts.joined(by: " ")
    }
}
