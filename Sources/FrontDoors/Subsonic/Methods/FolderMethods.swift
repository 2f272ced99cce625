import Catalog
import Model
import Platform
import Services

/// Browsing by folders.
enum FolderMethods {
    static let rootName: Bytes = "Music"

    static let all: [Method] = [
        Method("getIndexes", .query, listTop),
        Method("getMusicDirectory") { call in
            let item = try call.parameters.id("id", as: \.item)
            let document = call.reply.open("directory")
            document.id("id", item)
            let children = try await call.read { try describe(item, on: $0, in: document) }
            try await call.list("child", children: children, in: document)
        },
    ]

    /// The protocol calls the top folders artists.
    @Loop private static func listTop(_ call: Call) async throws {
        let updated = try await call.use(LibraryReader.self).statistics().updated ?? 0
        let lastModified = TimeSpan.seconds(updated).milliseconds
        let document = call.reply.open("indexes")
        document.long("lastModified", lastModified)
        document.text("ignoredArticles", "")
        // Any other time may be from the app's own clock, or from an index that has since been replaced.
        guard try call.parameters.integer("ifModifiedSince") != lastModified else { return }

        let (groups, songs) = try await call.read { (try $0.topFoldersByLetter(), try $0.songs(directlyIn: .root)) }
        document.openList("index")
        for group in groups {
            document.openItem()
            document.text("name", group.letter)
            try await call.list("artist", group.items, in: document) { batch, shelves in
                document.items(try shelves.cards(ofFolders: batch)) { folder in
                    document.id("id", LibraryItem.folder(at: folder.uri))
                    document.text("name", folder.uri.fileName)
                    document.describe(folder.marks)
                }
            }
            document.close()
        }
        document.close()
        try await call.list("child", songs: songs, in: document)
    }

    /// Returns what it holds. Apps take the albums and artists of lists for folders, so those open too.
    private static func describe(_ item: LibraryItem, on shelves: Shelves, in document: Document) throws -> [Child] {
        switch item {
        case .song:
            throw Failure.noSuchDirectory
        case .folder(let id):
            let uri = try shelves.uri(of: id)
            document.text("name", uri.isRoot ? rootName : uri.fileName)
            document.id("parent", uri.isRoot ? nil : LibraryItem.folder(at: uri.parent))
            for folder in try shelves.cards(ofFolders: [uri]) { document.describe(folder.marks) }
            return try shelves.folders(in: uri).map(Child.folder) + shelves.songs(directlyIn: uri).map(Child.song)
        case .album(let id):
            for album in try shelves.cards(ofAlbums: [id]) {
                document.text("name", album.name)
                document.id("parent", album.artists.first?.id.map(LibraryItem.artist))
                document.describe(album.marks)
            }
            return try shelves.songs(of: item).map(Child.song)
        case .artist(let id):
            for artist in try shelves.cards(ofArtists: [id]) {
                document.text("name", artist.name)
                document.describe(artist.marks)
            }
            return try shelves.albums(of: id).map(Child.album)
        }
    }
}
