import Catalog
import Model
import Platform
import Scanning
import Sources

/// What a URI stands for, when a caller browses to it.
public enum FolderListing: Sendable {
    case folder(Folder, subfolders: [Folder])
    case song(SongReference)
}

/// Browsing and searching the library.
public struct LibraryReader: Service {
    public nonisolated static let permission: Permissions = .read

    private let caller: Caller
    private var catalog: Catalog { caller.backend.catalog }

    public init(_ grant: Grant) { caller = grant.caller }

    // MARK: Searching

    /// Few songs are lent to `readFew`, perhaps on a worker, which returns how many it has taken.
    /// The others are returned, to be read with `readSongs`.
    public func find(_ query: SongQuery, readFew: @escaping @Sendable ([SongID], CatalogLookup) throws -> Int)
        async throws -> [SongID]
    {
        try await catalog.find(query, readFew: readFew)
    }

    public func count(_ filter: Filter) async throws -> SongCount {
        try await catalog.summarize(filter) { try $0.total() }
    }

    public func count(_ filter: Filter, by tag: Tag) async throws -> (values: ValueList, counts: [SongCount]) {
        try await catalog.summarize(filter) { try $0.totals(by: tag) }
    }

    /// The values of the last tag, grouped by those before it. `window` counts values of the first.
    public func list(_ tags: [Tag], matching filter: Filter, window: Range<Int>) async throws -> TagListing {
        try await catalog.summarize(filter) { try $0.list(tags, window: window) }
    }

    public func page(of kind: BrowsePage.Kind, matching query: SongQuery) async throws -> BrowsePage {
        try await catalog.read { try $0.page(of: kind, matching: query) }
    }

    public func letters(of kind: BrowsePage.Kind, matching query: SongQuery) async throws -> [LetterPlace] {
        try await catalog.read { try $0.letters(of: kind, matching: query) }
    }

    /// The plays of the matching songs, newest first.
    public func history(matching filter: Filter, window: Range<Int>) async throws -> [Play] {
        try await catalog.read { try $0.history(matching: filter, window: window) }
    }

    /// Searches the paths of all sources, whether or not they are imported.
    public func searchPaths(_ words: Bytes, window: Range<Int>) async throws -> [PathMatch] {
        try await catalog.read { try $0.searchPaths(words, window: window) }
    }

    /// The positions of those entries of a queue or playlist that match.
    public func positions(matching query: SongQuery, in entries: QueueEntries) async throws -> [Int] {
        try await catalog.positions(matching: query, in: entries)
    }

    public func statistics() async throws -> LibraryStatistics {
        try await caller.backend.scans.tellingUpdateTime(
            { try await catalog.read { try $0.statistics() } }, time: \.updated)
    }

    // MARK: Browsing

    public func browse(_ uri: URI) async throws -> FolderListing {
        guard case .library(let uri) = try caller.location(of: uri) else {
            return .song(try await caller.song(at: uri))
        }
        guard let contents = try await catalog.contents(of: uri) else { return .song(.library(try songID(at: uri))) }
        return .folder(contents.folder, subfolders: contents.subfolders)
    }

    public func folder(at uri: URI) throws -> Folder? { try catalog.lookUp { try $0.folder(at: uri) } }

    /// For a URI that has turned out to be no folder.
    public func songID(at uri: URI) throws -> SongID {
        guard let id = try catalog.lookUp({ try $0.songID(at: uri) }) else { throw Failure.noSuchDirectory }
        return id
    }

    /// One stretch of a walk through a folder and all below it. `visit` runs on a worker, and is as for
    /// `CatalogSnapshot.walk`. Returns where to go on, or nil at the end.
    public func walk(
        from cursor: TreeCursor, songLimit: Int,
        visit: @escaping @Sendable (Folder, Range<Int>, CatalogLookup) throws -> Int?
    ) async throws -> TreeCursor? {
        try await catalog.read { snapshot in
            try snapshot.walk(from: cursor, songLimit: songLimit) { try visit($0, $1, snapshot.lookup) }
        }
    }

    // MARK: Reading songs

    public func song(_ reference: SongReference) throws -> Song { try catalog.lookUp { try $0.song(reference) } }

    /// Lends the means to read `count` songs without copying them. For many, `body` runs on a worker.
    public func readSongs<Result: Sendable>(count: Int, _ body: @escaping @Sendable (CatalogLookup) throws -> Result)
        async throws -> Result
    {
        try await catalog.lookUp(count: count, body)
    }
}
