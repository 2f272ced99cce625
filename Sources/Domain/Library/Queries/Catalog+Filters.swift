import Model
import Platform
import Repositories
import Text

/// A filter is answered in one of two ways. If an index narrows it to a few songs, those are read and tested
/// one by one, at a cost that does not grow with the library. Otherwise it is evaluated over whole columns.
extension Catalog {
    /// The matching songs in the library's order.
    public func select(_ filter: Filter) throws -> Selection {
        let conjuncts = filter.conjuncts
        for case .base(let path) in conjuncts where try folder(at: path) == nil && songs.id(at: path) == nil {
            throw Failure.noSuchDirectory
        }
        for lookUp in [exactCandidates, substringCandidates] {
            for conjunct in conjuncts {
                if let ids = try lookUp(conjunct) { return try select(filter, among: ids) }
            }
        }
        let table = try allSongs()
        guard !conjuncts.isEmpty else { return Selection(table: table, rows: try table.order()) }
        let mask = try mask(of: filter, in: table)
        return Selection(table: table, rows: try table.order().filter { mask[Int($0)] })
    }

    private func select(_ filter: Filter, among ids: [SongID]) throws -> Selection {
        var found: [SongID: Song] = [:]
        var paths: Set<Bytes> = []
        for id in ids where found[id] == nil {
            guard let song = try songs.song(id)?.song, try filter.matches(song) else { continue }
            found[id] = song
            paths.insert(song.uri.parent)
        }
        let orderings = try paths.compactMap(folders.ordering).sorted { $0.key < $1.key }
        return Selection(songs: orderings.flatMap { $0.songs.compactMap { found[$0] } })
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
            return try songs.id(at: path).map { [$0] } ?? folders.songs(below: path, limit: Self.fewRows)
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

    private func songs(withAnyOf keys: [TagValueKey]) throws -> [SongID]? {
        var ids: [SongID] = []
        for key in keys {
            ids += try TagRepository(database).songs(with: key, limit: Self.fewRows + 1)
            if ids.count > Self.fewRows { return nil }
        }
        return ids
    }

    /// Whether each song matches, by id.
    func mask(of filter: Filter, in table: AllSongs) throws -> [Bool] {
        func numbers(_ field: NumberField, where test: (Int) -> Bool) throws -> [Bool] {
            try table.numbers(field).prefix(table.rowCount).map { test(Int($0)) }
        }
        var mask = [Bool](repeating: false, count: table.rowCount)
        switch filter {
        case .tag(let tag, let pattern):
            try table.column(tag).mark(pattern, includingEmpty: pattern.text.isEmpty, in: &mask)
        case .anyTag(let pattern):
            for tag in Tag.allCases { try table.plainColumn(tag)?.mark(pattern, includingEmpty: false, in: &mask) }
        case .uri(let pattern) where pattern.text.isEmpty:
            return [Bool](repeating: pattern.comparison != .equals, count: table.rowCount)
        case .uri(let pattern):
            try songs.forEachURI { id, uri in if id > 0 { mask[Int(id)] = try pattern.matches(uri) } }
        case .base(let path):
            let ids = try songs.id(at: path).map { [$0] } ?? folders.songs(below: path) ?? []
            for id in ids where mask.indices.contains(Int(id)) { mask[Int(id)] = true }
        case .ranked:
            try songs.forEachListedSong { mask[Int($0.id ?? 0)] = try filter.matches($0) }
        case .modifiedSince(let time): return try numbers(.modified) { $0 >= time }
        case .addedSince(let time): return try numbers(.added) { $0 >= time }
        case .format(let wanted): return try numbers(.format) { wanted.matches(AudioFormat(packed: $0)) }
        case .minimumPriority(let minimum): return [Bool](repeating: minimum <= 0, count: table.rowCount)
        case .not(let inner): return try self.mask(of: inner, in: table).map { !$0 }
        case .all(let parts):
            mask = [Bool](repeating: true, count: table.rowCount)
            for part in parts {
                let other = try self.mask(of: part, in: table)
                for row in mask.indices where !other[row] { mask[row] = false }
            }
        }
        return mask
    }
}

extension TextPattern {
    fileprivate var isPlainEquality: Bool { comparison == .equals && folding == .exact && !text.isEmpty }
}
