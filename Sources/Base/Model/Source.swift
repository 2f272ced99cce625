import Platform
import Text

/// A folder of music.
public struct Source: Hashable, Sendable {
    /// Its top-level directory in the library; empty for `music_directory`, which is the library's root.
    public let name: Bytes
    public let path: Bytes
    /// Otherwise only what the user picks is imported.
    public var importsAll: Bool = true
    public var keepsOffline: Bool = false
    /// By a client, as opposed to the configuration.
    public var isMounted: Bool = false

    public init(name: Bytes, path: Bytes) { (self.name, self.path) = (name, path) }

    public static func isValid(name: Bytes) -> Bool {
        !name.isEmpty && name[0] != "." && !name.contains(UInt8(ascii: "/")) && name == name.printable(limit: 255)
    }

    public func path(of uri: Bytes) -> Bytes { path / (uri.relative(to: name) ?? "") }

    /// One of the settings that a `source` block and `sourceset` share.
    public mutating func set(_ key: Bytes, to value: Bytes) throws(Failure) {
        switch (key, value) {
        case ("import", "all"), ("import", "selected"): importsAll = value == "all"
        case ("keep_offline", "yes"), ("keep_offline", "no"): keepsOffline = value == "yes"
        case ("import", _): throw Failure(.argument, "import is \"all\" or \"selected\", not \"\(value)\"")
        case ("keep_offline", _): throw Failure(.argument, "keep_offline is \"yes\" or \"no\", not \"\(value)\"")
        default: throw Failure(.argument, "a source has the settings import and keep_offline, but no \"\(key)\"")
        }
    }
}

/// What the configuration says of the library.
public struct LibrarySettings: Sendable {
    public var tags: TagSet = .standard
    public var followsInsideSymlinks: Bool = true
    public var followsOutsideSymlinks: Bool = true
    /// The folders below which a client on the network may mount.
    public var sourceRoots: [Bytes] = []
    public var updatesAutomatically: Bool = false
    /// How many levels below a source's root are watched.
    public var watchedDepth: Int = .max
    /// For the offline copies of all sources together.
    public var offlineByteLimit: Int = 10 << 30

    public init() {}
}
