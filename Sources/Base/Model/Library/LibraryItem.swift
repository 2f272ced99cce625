import Platform

/// Something in the library that can be browsed to, starred and rated.
public enum LibraryItem: Hashable, Sendable {
    case song(SongID)
    case album(AlbumID)
    case artist(ArtistID)
    case folder(FolderID)
}

/// Names a folder in a few bytes, for as long as it keeps its path.
public struct FolderID: Hashable, Sendable {
    /// Never negative.
    public let number: Int

    public init(_ number: Int) { self.number = number }
    public init(of folder: URI) { number = StableHash(of: folder.bytes).value & .max }
}
