/// An album's identity, which outlives its folder and its tags.
public struct AlbumID: Hashable, Comparable, Sendable {
    /// Positive. Numbers are given out in turn, so they can index a column.
    public let number: Int32

    @inlinable public init(_ number: Int32) { self.number = number }

    /// Stands for no album.
    @inlinable public static var unknown: AlbumID { AlbumID(0) }

    @inlinable public static func < (left: AlbumID, right: AlbumID) -> Bool { left.number < right.number }
    @inlinable public static func == (left: AlbumID, right: AlbumID) -> Bool { left.number == right.number }
    @inlinable public func hash(into hasher: inout Hasher) { hasher.combine(number) }
}

/// An artist's identity, which outlives a correction of the name.
public struct ArtistID: Hashable, Sendable {
    public let number: Int

    public init(_ number: Int) { self.number = number }

    /// Stands for the artist of the albums that name none.
    public static var unknown: ArtistID { ArtistID(0) }
}
