import Model
import Platform
import Repositories
import Text

extension Shelves {
    /// How many of an album's, an artist's or a folder's songs similar ones are held against.
    private static let modelLimit: Int = 8

    /// How many paths are looked at for a search that finds no tag.
    private static let pathLimit: Int = 1000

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
        let found = try songs(matching: SongQuery(filter: filter, window: window))
        guard found.isEmpty, try songs(matching: SongQuery(filter: filter, window: 0..<1)).isEmpty else { return found }
        // A song without tags is shown under its file's name.
        let files = try snapshot.searchPaths(text, window: 0..<Self.pathLimit).filter { !$0.isFolder }
        return Array(try files.compactMap { try snapshot.lookup.songID(at: $0.uri) }.within(window))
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
}
