import Model
import Platform
import Text

/// One entry as a playlist file spells it.
public struct PlaylistItem: Equatable, Sendable {
    public var location: Bytes
    public var title: Bytes?
    public var seconds: Int?

    public init(location: Bytes, title: Bytes? = nil, seconds: Int? = nil) {
        (self.location, self.title, self.seconds) = (location, title, seconds)
    }
}

public enum PlaylistFormat: Sendable {
    case m3u

    public static let sizeLimit: Int = 256 << 20

    public init?(suffix: Bytes) {
        switch suffix {
        case "m3u", "m3u8": self = .m3u
        default: return nil
        }
    }

    public func items(in content: Bytes) -> [PlaylistItem] { M3UDocument(content).entries.map(\.item) }
}
