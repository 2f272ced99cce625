import Model
import Platform
import Repositories
import Text

/// The selective way to answer a filter: an index narrows it to a few songs, which are read and tested one by one.
extension CatalogLookup {
    /// The query's songs; nil unless `fewSongs(matching:)` can find them.
    func fewSongIDs(for query: SongQuery) throws -> [SongID]? {
        guard let songs = try fewSongs(matching: query.filter, isOrdered: true) else { return nil }
        let selection = Selection(songs: songs, lookup: self)
        return try selection.sorted(by: query.order).within(query.window).compactMap { songs[Int($0)].id }
    }

    /// The matching songs; nil unless the filter is quick to test and asks for an exact value that few songs have.
    func fewSongs(matching filter: Filter, isOrdered: Bool) throws -> [Song]? {
        guard filter.isQuickToTest, !filter.hasRankedPart else { return nil }
        try checkFolders(in: filter)
        for conjunct in filter.conjuncts {
            guard let candidates = try exactCandidates(for: conjunct) else { continue }
            return try songs(matching: filter, among: candidates, isOrdered: isOrdered)
        }
        return nil
    }

    /// Throws if the filter is limited to a folder that does not exist.
    func checkFolders(in filter: Filter) throws {
        for case .base(let uri) in filter.conjuncts where try folder(at: uri) == nil && songID(at: uri) == nil {
            throw Failure.noSuchDirectory
        }
    }

    /// Those of the candidates that match, in the library's order if `isOrdered`, or in that of the filter's album.
    func songs(matching filter: Filter, among candidates: [SongID], isOrdered: Bool) throws -> [Song] {
        var ids: [SongID] = []
        for id in candidates.sorted() where id != ids.last { ids.append(id) }
        var found = try songs(ids)
        try found.removeAll { try !song($0, passes: filter) }

        // A hidden song can be a candidate only by its URI, and only its folder's list tells that it is hidden.
        let mayBeHidden = ids.count == 1
        guard isOrdered || mayBeHidden else { return found }
        let indexByID = Dictionary(zip(found.compactMap(\.id), found.indices)) { first, _ in first }
        if let album = filter.album {
            return try AlbumRepository(database).songs(of: album).compactMap { indexByID[$0] }.map { found[$0] }
        }
        let parents = Set(found.map { $0.uri.parent })
        let folders = try parents.compactMap(folderTable.ordering).sorted { $0.sortKey < $1.sortKey }
        return folders.flatMap { folder in folder.songs.compactMap { indexByID[$0] }.map { found[$0] } }
    }

    /// A few songs among which are all that match; nil if no index can tell.
    func exactCandidates(for filter: Filter) throws -> [SongID]? {
        func songs(withValue value: Bytes, ofAnyOf tags: [Tag]) throws -> [SongID]? {
            guard try TagLookups(database).areComplete() else { return nil }
            let keys = try tags.compactMap { try TagRepository(database).key(of: value, tag: $0) }
            return try self.songs(withAnyOf: keys, limit: Catalog.fewRows)
        }
        switch filter {
        case .tag(let tag, let pattern) where pattern.isPlainEquality:
            return try songs(withValue: pattern.text, ofAnyOf: [tag] + tag.fallbacks)
        case .anyTag(let pattern) where pattern.isPlainEquality:
            return try songs(withValue: pattern.text, ofAnyOf: Tag.allCases)
        case .uri(let pattern) where pattern.isPlainEquality:
            return try songID(at: URI(pattern.text)).map { [$0] } ?? []
        case .base(let uri):
            return try songIDs(atOrBelow: uri, limit: Catalog.fewRows)
        case .record(.album(let id)):
            let songs = try AlbumRepository(database).songs(of: id, limit: Catalog.fewRows + 1)
            return songs.count <= Catalog.fewRows ? songs : nil
        default:
            return nil
        }
    }

    /// The songs below this folder, or else the song at this URI; nil if they are more than `limit`.
    func songIDs(atOrBelow uri: URI, limit: Int) throws -> [SongID]? {
        guard let below = try folderTable.songs(below: uri, limit: limit) else { return nil }
        guard below.isEmpty, let id = try songID(at: uri) else { return below }
        return [id]
    }

    /// The songs that have one of these tag values; nil if they are more than `limit`, or many have one value.
    func songs(withAnyOf keys: [TagValueKey], limit: Int) throws -> [SongID]? {
        var ids: [SongID] = []
        for key in keys {
            guard let songs = try TagLookups(database).songs(with: key) else { return nil }
            ids += songs
            if ids.count > limit { return nil }
        }
        return ids
    }
}

extension TextPattern {
    /// Whether it asks for one stored value, byte for byte.
    fileprivate var isPlainEquality: Bool { comparison == .equals && folding == .exact && !text.isEmpty }
}

extension Filter {
    private static let highestQuickCost: Int = 8
    private static let costOfLookUp: Int = 4
    private static let costOfRegularExpression: Int = 100

    /// Whether a few hundred songs can be tested on the loop. A regular expression can take seconds on one value.
    var isQuickToTest: Bool { testingCost <= Self.highestQuickCost }

    /// Whether any part is a search by words, which only the word index can answer.
    var hasRankedPart: Bool { conditions.contains { if case .ranked = $0 { true } else { false } } }

    /// The album that it is limited to.
    var album: AlbumID? {
        for case .record(.album(let id)) in conjuncts { return id }
        return nil
    }

    /// The work of testing one song, counted in plain comparisons.
    private var testingCost: Int {
        switch self {
        case .tag(_, let pattern), .anyTag(let pattern), .uri(let pattern):
            pattern.comparison == .regularExpression ? Self.costOfRegularExpression : 1
        case .record(.sticker(let test)) where test.numbers == nil: Self.costOfRegularExpression
        case .record: Self.costOfLookUp
        case .not(let inner): inner.testingCost
        case .all(let parts), .any(let parts): parts.reduce(0) { $0 + $1.testingCost }
        default: 1
        }
    }
}
