import Model
import Platform
import Text

/// A kind of playlist file, and the one way to read its entries.
public enum PlaylistFormat: Sendable {
    case m3u, pls, xspf
    /// A cue sheet has no entries. Its tracks are songs of the library, in a folder of the sheet's name.
    case cue

    public static let sizeLimit: Int = 256 << 20
    /// The most entries that are read of one file, unless `max_playlist_length` allows more.
    public static let usualEntryLimit: Int = Limits().queueLength
    /// How much of a download is searched for the mark of its format.
    private static let recognitionLength: Int = 1024
    /// How many bytes the addresses of a download may have in all. A long base would multiply a list of short entries.
    private static let addressesSizeLimit: Int = 64 << 20
    private static let plsMark: Bytes = "[playlist]"

    /// The suffix is in lower case.
    public init?(suffix: Bytes) {
        switch suffix {
        case "m3u", "m3u8": self = .m3u
        case "pls": self = .pls
        case "xspf": self = .xspf
        case "cue": self = .cue
        default: return nil
        }
    }

    /// The format of a download that is known to be a playlist. Its address need not say which kind.
    public init(recognising content: Bytes) {
        let start = content.first(Self.recognitionLength).textLines.joined.lowercasedASCII
        if start.includes(Self.plsMark) {
            self = .pls
        } else if start.includes("<playlist") {
            self = .xspf
        } else {
            self = .m3u
        }
    }

    /// The format of a download that may as well be audio, by its first bytes. Nil unless it is M3U or PLS.
    public init?(opening: Bytes) {
        let isText = opening.allSatisfy { $0 >= UInt8(ascii: "\t") }
        guard isText else { return nil }
        let start = (opening.removing(prefix: .byteOrderMark) ?? opening).trimmed.lowercasedASCII
        if start.hasPrefix(Self.plsMark) {
            self = .pls
        } else if start.hasPrefix("#") || start.urlScheme != nil {
            self = .m3u
        } else {
            return nil
        }
    }

    /// Whether this is a playlist of HTTP Live Streaming, whose entries are the segments of one stream and not songs.
    public static func isHLS(_ content: Bytes) -> Bool { content.includes("#EXT-X-") }

    /// Those entries of a local file that are in the window. More than `limit` are refused.
    public func parse(_ content: Bytes, window: Range<Int> = 0..<Int.max, limit: Int = usualEntryLimit) throws(Failure)
        -> [PlaylistItem]
    {
        let items = try literalItems(in: content, window: window, limit: limit)
        guard self == .xspf else { return items }
        // Every location in XSPF is escaped as a URL is. Those with a scheme stay URLs, and the others become paths.
        return items.map { item in
            let hasScheme = item.location.urlScheme != nil || item.location.hasPrefix("file:")
            var item = item
            if !hasScheme { item.location = item.location.percentDecoded }
            return item
        }
    }

    /// The first `limit` entries of a download, each as a whole URL. `address` is where its redirects ended.
    public func parse(_ content: Bytes, from address: URI, limit: Int = .max) throws(Failure) -> [PlaylistItem] {
        let base = BaseURL(address)
        var items = try literalItems(in: content, window: 0..<limit, limit: Self.usualEntryLimit)
        var addressesSize = 0
        for index in items.indices {
            items[index].location = try base.resolving(items[index].location).bytes
            addressesSize += items[index].location.count
            guard addressesSize <= Self.addressesSizeLimit else { throw Failure(.argument, "Playlist is too large") }
        }
        return items
    }

    private func literalItems(in content: Bytes, window: Range<Int>, limit: Int) throws(Failure) -> [PlaylistItem] {
        switch self {
        case .m3u:
            let items = Array(
                M3UEntry.items(in: content).dropFirst(window.lowerBound).prefix(min(window.count, limit + 1)))
            guard items.count <= limit else { throw .playlistTooLong(limit: limit) }
            return items
        case .pls: return Array(try PLSReader.items(in: content, limit: limit).within(window))
        case .xspf: return Array(try XSPFReader.items(in: content, limit: limit).within(window))
        case .cue: return []
        }
    }
}

extension Failure {
    static func playlistTooLong(limit: Int) -> Failure {
        Failure(.queueFull, "The playlist has more than the limit of \(limit) entries")
    }
}
