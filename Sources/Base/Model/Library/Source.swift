import Platform
import Text

/// A folder of music.
public struct Source: Hashable, Sendable {
    /// One of the settings that a `source` block and `sourceset` share.
    public enum Setting: Sendable {
        case importsAll(Bool)
        case keepsOffline(Bool)

        public init(key: Bytes, value: Bytes) throws(Failure) {
            switch (key, value) {
            case ("import", "all"), ("import", "selected"): self = .importsAll(value == "all")
            case ("keep_offline", "yes"), ("keep_offline", "no"): self = .keepsOffline(value == "yes")
            case ("import", _): throw Failure(.argument, "import is \"all\" or \"selected\", not \"\(value)\"")
            case ("keep_offline", _): throw Failure(.argument, "keep_offline is \"yes\" or \"no\", not \"\(value)\"")
            default: throw Failure(.argument, "a source has the settings import and keep_offline, but no \"\(key)\"")
            }
        }
    }

    /// Its top-level folder in the library. For `music_directory` this is the root itself.
    public let name: URI
    public let path: FilePath
    /// Whether all of its music is imported, or only what the user picks.
    public var importsAll: Bool = true
    public var keepsOffline: Bool = false
    /// Whether a client has added it, rather than the configuration.
    public var isMounted: Bool = false

    public init(name: URI, path: FilePath) {
        self.name = name
        self.path = path
    }

    /// The most bytes in a source's name, as in a file's.
    public static let nameLimit: Int = 255

    /// Whether a source may have this name.
    public static func isValid(name: URI) -> Bool {
        let isOneVisibleName = !name.isRoot && !name.bytes.hasPrefix(".") && !name.bytes.includes("/")
        return isOneVisibleName && name.bytes.isPrintable(limit: nameLimit)
    }

    /// Where a file or folder of this source is on disk.
    public func path(of uri: URI) -> FilePath { path / (uri.relative(to: name) ?? "") }

    public mutating func apply(_ setting: Setting) {
        switch setting {
        case .importsAll(let isOn): importsAll = isOn
        case .keepsOffline(let isOn): keepsOffline = isOn
        }
    }
}
