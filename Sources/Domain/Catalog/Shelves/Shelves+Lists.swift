import DataFiles
import Model
import Platform
import Repositories
import Text

/// A choice of albums, in an order. Equals stand by name.
public enum AlbumList: Sendable {
    case byName, byArtist, random, newest
    /// Each of these leaves out the albums that have no rating, no play or no star.
    case highestRated, mostPlayed, latestPlayed, starred
    case genre(Bytes)
    /// Backwards if the first year is the later.
    case years(from: Int, to: Int)
}

/// All that has a star, the latest first.
public struct StarredItems: Sendable {
    public let artists: [ArtistID]
    public let albums: [AlbumID]
    public let folders: [URI]
    public let songs: [SongID]
}

/// Things that share the first letter of their sort names, or `#` for all that have no letter with cases there.
public struct LetterGroup<Item: Sendable>: Sendable {
    public let letter: Bytes
    public fileprivate(set) var items: [Item] = []
}

extension Shelves {
    /// How many of an album's, an artist's or a folder's songs similar ones are held against.
    private static let modelLimit: Int = 8

    // MARK: Albums

    public func albums(_ list: AlbumList, window: Range<Int>) throws -> [AlbumID] {
        let shelf = try table.albumShelf()
        func ranked(by score: (AlbumShelf.Album) -> Double?) -> [Int] {
            Self.highestFirst(shelf.albums.indices) { score(shelf.albums[$0]) }
        }
        func ranked(byMark score: (MarkReader, AlbumShelf.Album) -> Double?) throws -> [Int] {
            let marks = try MarkReader(of: snapshot, withFilters: true)
            return ranked { score(marks, $0) }
        }

        let places: [Int]
        switch list {
        case .byName: places = Array(shelf.albums.indices)
        case .byArtist: places = shelf.placesByArtist
        case .random: places = shelf.albums.indices.shuffled()
        case .newest: places = ranked { Double($0.added) }
        case .highestRated: places = try ranked(byMark: { $0.rating(of: $1) })
        case .mostPlayed:
            places = try ranked(byMark: { marks, album in
                let count = marks.marks(of: album).playCount
                return count > 0 ? Double(count) : nil
            })
        case .latestPlayed: places = try ranked(byMark: { $0.marks(of: $1).lastPlayed.map(Double.init) })
        case .starred: places = try ranked(byMark: { $0.marks(on: .record(.album($1.id))).starred.map(Double.init) })
        case .genre(let name):
            let map = try table.albumMap()
            let songs = try snapshot.select(.tag(.genre, TextPattern(equalTo: name)), isOrdered: false).songIDs
            let wanted = Set(songs.map { map[$0].album })
            places = shelf.albums.indices.filter { wanted.contains(shelf.albums[$0].id) }
        case .years(let first, let last):
            let years = min(first, last)...max(first, last)
            let sign: Double = first > last ? 1 : -1
            places = ranked { $0.year.flatMap { years.contains($0) ? sign * Double($0) : nil } }
        }
        return places.within(window).map { shelf.albums[$0].id }
    }

    // MARK: Letters

    /// The album artists, by their sort names.
    public func artistsByLetter() throws -> [LetterGroup<ArtistID>] {
        let artists = try table.artistShelf().artists.filter(\.hasOwnAlbums)
        return try withArtistIDs { ids in
            Self.byLetter(
                try artists.compactMap { artist in try ids.id(ofShelved: artist.name).map { (artist.sortKey, $0) } })
        }
    }

    public func topFoldersByLetter() throws -> [LetterGroup<URI>] {
        Self.byLetter(try folders(in: .root).map { (Folding.forgiving.apply(to: $0.bytes), $0) })
    }

    private static func byLetter<Item>(_ items: [(name: Bytes, item: Item)]) -> [LetterGroup<Item>] {
        var groups: [Bytes: LetterGroup<Item>] = [:]
        for (name, item) in items {
            let letter = name.text.first.flatMap { $0.isCased ? Bytes($0.uppercased()) : nil } ?? "#"
            groups[letter, default: LetterGroup(letter: letter)].items.append(item)
        }
        return groups.values.sorted { $0.letter < $1.letter }
    }

    // MARK: Searching. Each gives the best first. Without a text it gives all, in an order that stays.

    public func searchArtists(_ text: Bytes?, window: Range<Int>) throws -> [ArtistID] {
        guard !window.isEmpty else { return [] }
        let shelf = try table.artistShelf()
        let places = try text.map { try shelf.names.search($0, corrector: corrector) } ?? Array(shelf.artists.indices)
        return try withArtistIDs { ids in
            try places.within(window).compactMap { try ids.id(ofShelved: shelf.artists[$0].name) }
        }
    }

    public func searchAlbums(_ text: Bytes?, window: Range<Int>) throws -> [AlbumID] {
        guard !window.isEmpty else { return [] }
        guard let text else { return try albums(.byName, window: window) }
        let shelf = try table.albumShelf()
        return try shelf.names.search(text, corrector: corrector).within(window).map { shelf.albums[$0].id }
    }

    public func searchSongs(_ text: Bytes?, window: Range<Int>) throws -> [SongID] {
        guard !window.isEmpty else { return [] }
        guard let text else { return try table.order().within(window).map(SongID.init) }
        // Some names are nothing but punctuation.
        let hasWords = !SearchText.words(ofQuery: text).isEmpty
        let filter: Filter = hasWords ? .ranked(text) : .anyTag(try TextPattern(.contains, text, folding: .exact))
        return try songs(matching: SongQuery(filter: filter, window: window))
    }

    private var corrector: TypoCorrector { TypoCorrector(index: snapshot.wordIndex) }

    // MARK: Songs

    public func songs(matching query: SongQuery) throws -> [SongID] { try snapshot.find(query) }

    /// Songs like those of an item. For one song, it is itself left out.
    public func songs(similarTo item: LibraryItem, count: Int) throws -> [SongID] {
        let own = try songs(of: item)
        var autoplay = Autoplay()
        autoplay.mode = .similar
        let unwanted = own.count == 1 ? own : []
        let request = SuggestionRequest(
            autoplay: autoplay, count: count + unwanted.count, recent: unwanted,
            models: Array(own.shuffled().prefix(Self.modelLimit)))
        return Array(try snapshot.suggestions(for: request).filter { !unwanted.contains($0) }.prefix(count))
    }

    // MARK: What people have marked

    public func starred() throws -> StarredItems {
        let marks = try MarkReader(of: snapshot, withFilters: true)
        let added = try table.numbers(.added)
        let songs = try Self.highestFirst(table.order().filter(marks.isStarred)) {
            try marks.marks(ofSong: $0, added: Int(added[Int($0)])).starred.map(Double.init)
        }
        let artists = try searchArtists(nil, window: 0..<Int.max)
        return StarredItems(
            artists: Self.highestFirst(artists) { marks.marks(on: .record(.artist($0))).starred.map(Double.init) },
            albums: try albums(.starred, window: 0..<Int.max),
            folders: try Self.highestFirst(table.folderURIs().values) {
                marks.marks(on: .base($0)).starred.map(Double.init)
            },
            songs: songs.map(SongID.init))
    }

    /// The latest comes first. Those of songs that have vanished are kept but not shown.
    public func bookmarks() throws -> [Bookmark] {
        let saved = try snapshot.lookup.readers.readUserData { try BookmarkRepository($0).all() }
        var seen: Set<SongID> = []
        return try zip(saved, presentIDs(of: saved.map(\.song))).compactMap { bookmark, present in
            guard let present, seen.insert(present).inserted else { return nil }
            var shown = bookmark
            shown.song = present
            return shown
        }
    }

    /// Leaves out those without a score. Equals keep their order.
    private static func highestFirst<Item>(_ items: some Sequence<Item>, by score: (Item) throws -> Double?) rethrows
        -> [Item]
    {
        let scored = try items.compactMap { item in try score(item).map { (item: item, score: $0) } }
        return scored.sorted { $0.score > $1.score }.map(\.item)
    }
}
