import Platform

/// A folder of the library, as the index has it.
public struct Folder: Equatable, Sendable {
    /// A playlist file in a folder.
    public struct Playlist: Equatable, Sendable {
        public let name: Bytes
        public let modified: Int

        public init(name: Bytes, modified: Int) {
            self.name = name
            self.modified = modified
        }
    }

    /// A digest that no listing has, so that the next update looks at the folder again.
    public static let incompleteDigest: Int = 1
    /// Marks the folder that holds a cue sheet's tracks, which is a file on disk.
    public static let cueSheetDigest: Int = 2
    /// Marks a folder whose files were read by an earlier release or with other settings. The next update reads them all.
    public static let staleDigest: Int = 3

    public let uri: URI
    public var modified: Int
    /// A hash of the files that it held at its last scan. An unchanged folder is known by it without reading its songs.
    public var digest: Int = 0
    /// In album order, without hidden ones.
    public var songs: [SongID] = []
    public var playlists: [Playlist] = []

    public init(uri: URI, modified: Int) {
        self.uri = uri
        self.modified = modified
    }

    public var isCueSheet: Bool { digest == Self.cueSheetDigest }
    public var isStale: Bool { digest == Self.staleDigest }
}
