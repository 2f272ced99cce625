import Platform

/// What the configuration says of the library.
public struct LibrarySettings: Sendable {
    public var tags: TagSet = .standard
    public var followsInsideSymlinks: Bool = true
    public var followsOutsideSymlinks: Bool = true
    /// The folders below which a client on the network may mount.
    public var sourceRoots: [FilePath] = []
    public var updatesAutomatically: Bool = false
    /// How many levels below a source's root are watched.
    public var watchedDepth: Int = .max
    /// The most that the offline copies of all sources may take together.
    public var offlineByteLimit: Int = 10 << 30

    public init() {}
}
