import Model
import Platform
import Text

/// One entry as a playlist file spells it.
public struct PlaylistItem: Equatable, Sendable {
    /// A path or a URL, in any system's spelling.
    public var location: Bytes
    /// What the playlist says of the song. The text of M3U's `#EXTINF` is a `Name`, as in MPD.
    public var tags: Tags
    public var duration: TimeSpan?
    public var pin: SongPin?
    /// The location as it stands, if the file declares another encoding. Programs append UTF-8 to any playlist.
    var undecodedLocation: Bytes?

    public init(location: Bytes, tags: Tags = Tags(), duration: TimeSpan? = nil) {
        self.location = location
        self.tags = tags
        self.duration = duration
    }

    /// The paths that the entry may mean, the most literal first. None for a remote one.
    public var spellings: [Bytes] {
        guard let (path, alternative) = readings else { return [] }
        let paths = alternative == path ? [path] : [path, alternative]
        // An escaped path may be in the legacy encoding too.
        let decoded = paths.map(TextDecoder().decode)
        return (decoded + [undecodedLocation].compactMap { $0 }).flatMap { path in
            path.hasBackslash ? [path, path.replacing("\\", with: "/")] : [path]
        }
    }

    /// The names in each spelling that starts at a Windows drive or share, which does not say where the file is.
    public var windowsPaths: [[Bytes]] {
        spellings.compactMap { path in
            let names = path.pieces(between: "/").filter { !$0.isEmpty }
            guard let first = names.first, !path.hasBackslash else { return nil }
            let startsWithDrive = first.count == 2 && first[0].isLetter && first[1] == ":"
            if startsWithDrive { return Array(names.dropFirst()) }
            let startsAtShareOrTop = path.hasPrefix("//") || location.hasPrefix("\\")
            return startsAtShareOrTop ? names : nil
        }
    }

    /// The path as the rules read it, and as a program that bends them meant it. Nil for a remote entry.
    private var readings: (path: Bytes, alternative: Bytes)? {
        if let escaped = pathOfFileURL { return (escaped.percentDecoded, escaped) }
        guard location.urlScheme == nil else { return nil }
        // VLC escapes relative paths as it does URLs.
        return (location, location.unquoted ?? location.percentDecoded)
    }

    /// The path in a `file:` URL, still escaped. A host other than this one stays in front, as in a Windows share.
    private var pathOfFileURL: Bytes? {
        guard location.lowercasedASCII.hasPrefix("file:/") else { return nil }
        let rest = location.part(from: "file:".count)
        guard let local = rest.removing(prefix: "//localhost/") ?? rest.removing(prefix: "///") else { return rest }
        return "/" + local
    }
}

extension Bytes {
    /// The text between double quotes, if they enclose all of it.
    var unquoted: Bytes? {
        let isQuoted = count > 2 && hasPrefix("\"") && hasSuffix("\"")
        return isQuoted ? part(from: 1, count: count - 2) : nil
    }

    fileprivate var hasBackslash: Bool { contains(UInt8(ascii: "\\")) }
}
