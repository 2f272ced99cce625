import Model

/// The changes of one commit to the index. They cover whole folders, so that no query sees half an album.
public struct IndexChanges: Sendable {
    /// A song to be written, with its row of the word index.
    public struct Entry: Sendable {
        public let indexed: IndexedSong
        let words: SongWords

        public init(_ indexed: IndexedSong, words: SongWords) {
            self.indexed = indexed
            self.words = words
        }

        public init(_ indexed: IndexedSong) { self.init(indexed, words: SongWords(indexed.song.tags)) }
    }

    /// Each replaces what the index has at its URI. Their ancestors must exist or be among `ancestors`.
    public var folders: [Folder] = []
    /// Folders that are added only if the index lacks them.
    public var ancestors: [Folder] = []
    /// Each replaces whatever has its id or its URI.
    public var songs: [Entry] = []
    /// The songs that leave the index.
    public var removedURIs: [URI] = []

    public init() {}

    public var isEmpty: Bool { folders.isEmpty && songs.isEmpty && removedURIs.isEmpty }
}
