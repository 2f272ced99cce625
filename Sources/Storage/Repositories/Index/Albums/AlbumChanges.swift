import Model

/// A row of the table `albums`, with its songs.
public struct IndexedAlbum: Equatable, Sendable {
    public let id: AlbumID
    /// A hash of what may join it with songs in other folders. Nil if nothing does.
    public let kin: Int?
    /// Its name and its artists, with their sort forms.
    public let tags: Tags
    /// In the order of discs and tracks.
    public let songs: [SongID]

    public init(id: AlbumID, kin: Int?, tags: Tags, songs: [SongID]) {
        self.id = id
        self.kin = kin
        self.tags = tags
        self.songs = songs
    }
}

/// The changes of one commit to the index's albums.
public struct AlbumChanges: Sendable {
    /// The folders that no longer wait to be grouped.
    public var grouped: [URI] = []
    /// The albums that are gone, or that are among `added` in a new form.
    public var removed: [AlbumID] = []
    public var added: [IndexedAlbum] = []

    public init() {}
}
