/// What a scan has done to songs that were known before it.
public struct LibraryChanges: Sendable {
    /// They have vanished, and no song stands in for them.
    public var removed: Set<SongID> = []
    /// They are retagged, moved or back, or another song stands in for them.
    public var altered: Set<SongID> = []
    /// Whether any song has inherited stickers, or given them back.
    public var haveHeirsChanged: Bool = false

    public init() {}
}
