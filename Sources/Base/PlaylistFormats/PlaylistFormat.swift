import Model
import Platform
import Text

/// A kind of playlist file.
public enum PlaylistFormat: Sendable {
    case m3u, pls
    /// XSPF, ASX or RSS.
    case xml
    /// A cue sheet has no entries, but tracks. `CueSheet` reads it.
    case cue

    public static let sizeLimit: Int = 256 << 20
    /// The most entries that are read of one file, unless `max_playlist_length` allows more.
    public static let usualEntryLimit: Int = Limits().queueLength
    /// How much of a file is searched for the mark of its format.
    public static let recognitionLength: Int = 1024

    private static let plsMarks: [Bytes] = ["[playlist]", "[reference]"]
    private static let xmlMarks: [Bytes] = [
        "<?xml", "<!--", "<!doctype", "<playlist", "<asx", "<rss", "<feed", "<smil",
    ]
    private static let webPageMarks: [Bytes] = [
        "<!doctype html", "<html", "<body", "<script", "<br>", "<br /", "</h1>", "</p>", "</div>",
    ]
    private static let jsonMarks: [Bytes] = ["{\"", "[{\"", "[\""]

    /// The suffix is in lower case.
    public init?(suffix: Bytes) {
        switch suffix {
        case "m3u", "m3u8": self = .m3u
        case "pls": self = .pls
        case "xspf", "asx", "wax", "rss": self = .xml
        case "cue": self = .cue
        default: return nil
        }
    }

    /// The format that a file's first bytes show. Nil for other text, which may be a bare list of names.
    /// What is no playlist is refused with a word on what it is.
    public init?(markedIn content: Bytes) throws(Failure) {
        guard !Self.isBinary(content) else { throw .notAPlaylist("audio or another binary file") }
        let start = Self.opening(of: content)
        let isMarkup = start.hasPrefix("<")
        let isXMLPlaylist =
            isMarkup && XMLDialect.all.contains { start.includes("<" + $0.root) || start.includes(":\($0.root) xmlns") }
        let isXML = isXMLPlaylist || Self.xmlMarks.contains(where: start.hasPrefix)
        let hasClosingTag = isMarkup && start.includes("</")
        let isWebPage = Self.webPageMarks.contains(where: start.includes) || (hasClosingTag && !isXML)
        if isWebPage, !isXMLPlaylist, !start.hasPrefix("#"), !start.hasPrefix("[") {
            throw .notAPlaylist("a web page")
        }
        let withoutSpaces = Bytes(start.array.filter { !$0.isSpaceOrControl })
        if Self.jsonMarks.contains(where: withoutSpaces.hasPrefix) { throw .notAPlaylist("JSON") }

        if start.textLines.contains(where: { Self.plsMarks.contains($0.trimmed) }) {
            self = .pls
        } else if isXML {
            self = .xml
        } else if start.hasPrefix("#") || start.urlScheme != nil {
            self = .m3u
        } else {
            return nil
        }
    }

    /// Whether a file starts with control characters that no text has. Zeros prove nothing, since UTF-16 has them.
    public static func isBinary(_ content: Bytes) -> Bool {
        let padding = content.hasPrefix("\0\0") ? content.prefix { $0 == 0 }.count : 0
        return content.part(from: padding, count: recognitionLength).textLines.joined.contains {
            (1...8).contains($0) || (14...25).contains($0)
        }
    }

    /// Whether this is a playlist of HTTP Live Streaming, whose entries are the segments of one stream and not songs.
    public static func isHLS(_ content: Bytes) -> Bool { content.includes("#EXT-X-") }

    /// The start of a text file, in lower case.
    static func opening(of content: Bytes) -> Bytes {
        content.first(recognitionLength).textLines.joined.trimmed.lowercasedASCII
    }
}

extension Failure {
    static func playlistTooLong(limit: Int) -> Failure {
        Failure(.queueFull, "The playlist has more than the limit of \(limit) entries")
    }

    public static func notAPlaylist(_ what: String) -> Failure { Failure(.missing, "Not a playlist: this is \(what)") }
}
