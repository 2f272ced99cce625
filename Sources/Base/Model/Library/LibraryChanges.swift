/// What a scan has done to songs that were in the library before it.
public struct LibraryChanges: Sendable {
    public var removed: Set<SongID> = []
    /// Retagged or moved.
    public var altered: Set<SongID> = []

    public init() {}
}
