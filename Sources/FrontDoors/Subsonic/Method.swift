import Catalog
import HTTP
import Model
import Platform
import Services

/// One row of the table of methods. A method reads its parameters, calls services, and describes its reply.
struct Method: Sendable {
    /// What a method does besides reading.
    enum Kind: Sendable {
        case query
        /// It is seen through even if the app leaves.
        case change
        /// It sends sound or a picture. Apps know its failure by the type of XML.
        case media
    }

    static let byName: [Bytes: Method] = [
        SystemMethods.all, TagMethods.all, FolderMethods.all, ListMethods.all, MediaMethods.all, MarkMethods.all,
        PlaylistMethods.all, ListeningMethods.all, JukeboxMethods.all,
    ].joined().reduce(into: [:]) { $0[$1.name] = $1 }

    let name: Bytes
    let kind: Kind
    let run: @Loop (Call) async throws -> Void

    init(_ name: Bytes, _ kind: Kind = .query, _ run: @escaping @Loop (Call) async throws -> Void) {
        self.name = name
        self.kind = kind
        self.run = run
    }
}

/// One request of an app that has logged in, and the way to its reply.
@Loop struct Call {
    /// How many items of a list are read, written and sent at a time.
    private static let batchLength: Int = 1000
    private static let appNameLimit: Int = 100

    let method: Bytes
    let request: Request
    let parameters: Parameters
    let caller: Caller
    let reply: Reply

    /// The name of its key.
    var userName: Bytes { caller.keyName ?? "" }
    /// What the app calls itself.
    var appName: Bytes { parameters["c"]?.first(Self.appNameLimit) ?? "" }

    func use<Wanted: Service>(_ service: Wanted.Type) throws -> Wanted { try caller.use(service, for: method) }

    func read<Result: Sendable>(_ body: @escaping @Sendable (Shelves) throws -> Result) async throws -> Result {
        try await use(ShelfReader.self).read(body)
    }

    /// Writes a list of any length. `describe` adds a batch of its items, on a worker.
    func list<Item: Sendable>(
        _ name: StaticString, _ items: [Item], in document: Document,
        describe: @escaping @Sendable (ArraySlice<Item>, Shelves) throws -> Void
    ) async throws {
        document.openList(name)
        for start in stride(from: 0, to: items.count, by: Self.batchLength) {
            if start > 0 { try await reply.flush() }
            try await read { [batch = items.within(start..<start + Self.batchLength)] in try describe(batch, $0) }
        }
        document.close()
    }

    func list(_ name: StaticString, songs: [SongID], in document: Document) async throws {
        try await list(name, songs, in: document) { batch, shelves in
            document.items(try shelves.cards(ofSongs: batch).lazy.compactMap(\.self), document.describe)
        }
    }

    /// For items that each name a song. One whose song has left the library is left out.
    func list<Item: Sendable>(
        _ name: StaticString, _ items: [Item], song: @escaping @Sendable (Item) -> SongID, in document: Document,
        describe: @escaping @Sendable (Item, SongCard) -> Void
    ) async throws {
        try await list(name, items, in: document) { batch, shelves in
            let cards = try shelves.cards(ofSongs: batch.map(song))
            document.items(zip(batch, cards).compactMap { item, card in card.map { (item, $0) } }, describe)
        }
    }

    /// For the methods that browse by tags.
    func list(_ name: StaticString, albums: [AlbumID], in document: Document) async throws {
        try await list(name, albums, in: document) { document.items(try $1.cards(ofAlbums: $0), document.describe) }
    }

    func list(_ name: StaticString, artists: [ArtistID], in document: Document) async throws {
        try await list(name, artists, in: document) { document.items(try $1.cards(ofArtists: $0), document.describe) }
    }

    /// For the methods that browse by folders, where songs, albums and folders share one form.
    func list(_ name: StaticString, children: [Child], in document: Document) async throws {
        try await list(name, children, in: document) { batch, shelves in
            document.items(try shelves.cards(ofAlbums: batch.compactMap(\.album)), document.describeAsFolder)
            document.items(try shelves.cards(ofFolders: batch.compactMap(\.folder)), document.describe)
            document.items(try shelves.cards(ofSongs: batch.compactMap(\.song)).compactMap(\.self), document.describe)
        }
    }
}

/// What a folder can hold. In a list, albums come first, then folders, and then songs.
enum Child: Sendable {
    case album(AlbumID)
    case folder(URI)
    case song(SongID)

    fileprivate var album: AlbumID? { if case .album(let id) = self { id } else { nil } }
    fileprivate var folder: URI? { if case .folder(let uri) = self { uri } else { nil } }
    fileprivate var song: SongID? { if case .song(let id) = self { id } else { nil } }
}
