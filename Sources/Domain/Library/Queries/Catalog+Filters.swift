import Model
import Platform
import Repositories
import Text

/// A filter is answered in one of two ways. If an index narrows it to a few songs, those are read and tested
/// one by one, at a cost that does not grow with the library. Otherwise it is evaluated over whole columns.
extension Catalog {
    /// The matching songs, in the library's order unless the caller has no use for one. A search by words gives
    /// them best first instead, and may stop once it has `limit` of them.
    public func select(_ filter: Filter, isOrdered: Bool = true, limit: Int? = nil) throws -> Selection {
        try expectTests(of: filter)
        let conjuncts = filter.conjuncts
        for case .base(let path) in conjuncts where try folder(at: path) == nil && songs.id(at: path) == nil {
            throw Failure.noSuchDirectory
        }
        for (index, conjunct) in conjuncts.enumerated() {
            guard case .ranked(let text) = conjunct else { continue }
            let others = Filter.all(Array(conjuncts[..<index] + conjuncts[(index + 1)...]))
            return Selection(
                table: try allSongs(), rows: try rank(text, forgivingSlips: true, others: others, limit: limit))
        }
        let selection = try selectPlainly(filter, isOrdered: isOrdered)
        guard selection.rows.isEmpty, let text = filter.textOfForgivingSearchOnAny else { return selection }
        // No guesses at spelling here: scripts add to the queue whatever a search returns.
        return Selection(
            table: try allSongs(), rows: try rank(text, forgivingSlips: false, others: .everything, limit: limit))
    }

    private func selectPlainly(_ filter: Filter, isOrdered: Bool) throws -> Selection {
        let conjuncts = filter.conjuncts
        // Only the word index knows which slips to forgive.
        for lookUp in filter.hasRankedPart ? [] : [exactCandidates, substringCandidates] {
            for conjunct in conjuncts {
                if let ids = try lookUp(conjunct) { return try select(filter, among: ids, isOrdered: isOrdered) }
            }
        }
        let table = try allSongs()
        return Selection(table: table, rows: try narrow(table.order(), by: filter, in: table))
    }

    private func select(_ filter: Filter, among candidates: [SongID], isOrdered: Bool) throws -> Selection {
        var ids: [SongID] = []
        for id in candidates.sorted() where id != ids.last { ids.append(id) }
        var found: [Song] = []
        try songs.withSongs(ids[...]) { index, uri, tags, facts in
            var song = Song(id: ids[index], uri: Bytes(uri), tags: Tags(packed: Bytes(tags)))
            song.facts = facts
            if try filter.matches(song) { found.append(song) }
        }
        // A hidden song can be a candidate only by its URI, and only its folder's list tells that it is hidden.
        guard isOrdered || ids.count == 1 else { return Selection(songs: found) }
        let places = Dictionary(zip(found.compactMap(\.id), found.indices)) { first, _ in first }
        let orderings = try Set(found.map(\.uri.parent)).compactMap(folders.ordering).sorted { $0.key < $1.key }
        return Selection(
            table: FewSongs(songs: found),
            rows: orderings.flatMap { $0.songs.compactMap { places[$0].map(Int32.init) } })
    }

    /// A few songs among which are all that match; nil if no index can tell.
    private func exactCandidates(for filter: Filter) throws -> [SongID]? {
        let tags = TagRepository(database)
        switch filter {
        case .tag(let tag, let pattern) where pattern.isPlainEquality:
            return try songs(withAnyOf: ([tag] + tag.fallbacks).compactMap { try tags.key(of: pattern.text, tag: $0) })
        case .anyTag(let pattern) where pattern.isPlainEquality:
            return try songs(withAnyOf: Tag.allCases.compactMap { try tags.key(of: pattern.text, tag: $0) })
        case .uri(let pattern) where pattern.isPlainEquality:
            return try songs.id(at: pattern.text).map { [$0] } ?? []
        case .base(let path):
            return try songs(atOrBelow: path, limit: Self.fewRows)
        default:
            return nil
        }
    }

    private func substringCandidates(for filter: Filter) throws -> [SongID]? {
        let (pattern, searched): (TextPattern, [Tag?])
        switch filter {
        case .tag(let tag, let wanted): (pattern, searched) = (wanted, [tag] + tag.fallbacks)
        case .anyTag(let wanted): (pattern, searched) = (wanted, [nil])
        default: return nil
        }
        // Folding can join neighbouring characters, so an exact substring need not be a folded one.
        guard pattern.folding != .exact else { return nil }
        try leaveLoop()
        var keys: [TagValueKey] = []
        for tag in searched {
            guard
                let values = try TagRepository(database).candidates(
                    containing: pattern.text, tag: tag, limit: Self.fewRows)
            else { return nil }
            keys += try values.filter { try pattern.matches($0.value) }.map(\.key)
        }
        return try songs(withAnyOf: keys)
    }

    private func songs(atOrBelow path: Bytes, limit: Int) throws -> [SongID]? {
        try folders.songs(below: path, limit: limit).map {
            try $0.isEmpty ? [songs.id(at: path)].compactMap { $0 } : $0
        }
    }

    private func songs(withAnyOf keys: [TagValueKey]) throws -> [SongID]? {
        var ids: [SongID] = []
        for key in keys {
            ids += try TagRepository(database).songs(with: key, limit: Self.fewRows + 1)
            if ids.count > Self.fewRows { return nil }
        }
        return ids
    }

    /// Those of the rows that match, in their order. Each condition sees only the rows that the last one left.
    func narrow(_ rows: [SongID], by filter: Filter, in table: AllSongs) throws -> [SongID] {
        func numbers(_ field: NumberField, where test: (Int) -> Bool) throws -> [SongID] {
            let numbers = try table.numbers(field)
            return rows.filter { test(Int(numbers[Int($0)])) }
        }
        func marked(by mark: (inout [Bool]) throws -> Void) rethrows -> [SongID] {
            var mask = [Bool](repeating: false, count: table.rowCount)
            try mark(&mask)
            return rows.filter { mask[Int($0)] }
        }
        func among(_ ids: [SongID]) -> [SongID] {
            marked { mask in for id in ids where mask.indices.contains(Int(id)) { mask[Int(id)] = true } }
        }
        guard !rows.isEmpty else { return [] }
        switch filter {
        case .tag(let tag, let pattern):
            return try table.column(tag).rows(among: rows, matching: pattern, includingEmpty: pattern.text.isEmpty)
        case .anyTag(let pattern):
            return try marked { mask in
                for column in try Tag.allCases.compactMap(table.plainColumn) {
                    for row in try column.rows(among: rows, matching: pattern, includingEmpty: false) {
                        mask[Int(row)] = true
                    }
                }
            }
        case .uri(let pattern) where pattern.text.isEmpty:
            return pattern.comparison == .equals ? [] : rows
        case .uri(let pattern):
            return try marked { mask in try songs.forEachURI { if $0 > 0 { mask[Int($0)] = try pattern.matches($1) } } }
        case .base(let path):
            return among(try songs(atOrBelow: path, limit: .max) ?? [])
        case .ranked(let text): return among(try songs(withWordsOf: text))
        case .modifiedSince(let time): return try numbers(.modified) { $0 >= time }
        case .addedSince(let time): return try numbers(.added) { $0 >= time }
        case .format(let wanted): return try numbers(.format) { wanted.matches(AudioFormat(packed: $0)) }
        case .minimumPriority(let minimum): return minimum <= 0 ? rows : []
        case .all(let parts): return try parts.reduce(rows) { try narrow($0, by: $1, in: table) }
        case .not(let inner):
            var excluded = try narrow(rows, by: inner, in: table)[...]
            return rows.filter { $0 != excluded.first || excluded.popFirst() == nil }
        }
    }
}

extension TextPattern {
    fileprivate var isPlainEquality: Bool { comparison == .equals && folding == .exact && !text.isEmpty }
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

    fileprivate var hasRankedPart: Bool {
        switch self {
        case .ranked: true
        case .not(let inner): inner.hasRankedPart
        case .all(let parts): parts.contains(where: \.hasRankedPart)
        default: false
        }
    }
}
