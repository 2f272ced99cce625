import Model
import Platform
import Text

/// One entry as a playlist file spells it.
public struct PlaylistItem: Equatable, Sendable {
    public var location: Bytes
    public var title: Bytes?
    public var duration: TimeSpan?

    public init(location: Bytes, title: Bytes? = nil, duration: TimeSpan? = nil) {
        (self.location, self.title, self.duration) = (location, title, duration)
    }

    /// The paths that the entry may mean, the most literal first. None for a remote one.
    public var spellings: [Bytes] {
        var path = location
        var alternatives: [Bytes] = []
        if location.lowercasedASCII.hasPrefix("file:/") {
            let rest = location.part(from: "file:".count)
            // A host other than this one stays in front, as in the path of a Windows share.
            path = (rest.removing(prefix: "//localhost/") ?? rest.removing(prefix: "///")).map { "/" + $0 } ?? rest
            alternatives = [path]
            path = path.percentDecoded
        } else if location.urlScheme != nil {
            return []
        } else if let inner = path.unquoted {
            alternatives = [inner]
        } else {
            // VLC escapes relative paths as it does URLs.
            alternatives = [path.percentDecoded]
        }
        return ([path] + alternatives.filter { $0 != path }).map(\.fromUnknownEncoding).flatMap {
            $0.contains(UInt8(ascii: "\\")) ? [$0, $0.replacing("\\", with: "/")] : [$0]
        }
    }

    /// The names in each spelling that starts at a Windows drive or share, which says nothing of where the file is here.
    public var windowsPaths: [[Bytes]] {
        spellings.compactMap { path in
            let names = path.pieces(between: "/").filter { !$0.isEmpty }
            guard let first = names.first, !path.contains(UInt8(ascii: "\\")) else { return nil }
            if first.count == 2, first[0].isLetter, first[1] == ":" { return Array(names.dropFirst()) }
            return path.hasPrefix("//") || location.hasPrefix("\\") ? names : nil
        }
    }
}

extension Bytes {
    fileprivate var unquoted: Bytes? {
        count > 2 && hasPrefix("\"") && hasSuffix("\"") ? part(from: 1, count: count - 2) : nil
    }
}

public enum PlaylistFormat: Sendable {
    case m3u, pls, xspf
    /// Its tracks are songs of the library, in a folder of the sheet's name.
    case cue

    public static let sizeLimit: Int = 256 << 20

    public init?(suffix: Bytes) {
        switch suffix {
        case "m3u", "m3u8": self = .m3u
        case "pls": self = .pls
        case "xspf": self = .xspf
        case "cue": self = .cue
        default: return nil
        }
    }

    /// For a download, whose address need not say what it is.
    public init(recognising content: Bytes) {
        let start = content.first(1024).lowercasedASCII
        self = start.includes("[playlist]") ? .pls : start.includes("<playlist") ? .xspf : .m3u
    }

    public func items(in content: Bytes) -> [PlaylistItem] {
        switch self {
        case .m3u: M3UDocument(content).entries.map(\.item)
        case .pls: Self.plsItems(content.textLines)
        case .xspf: Self.xspfItems(Self.withoutComments(content.textLines.joined(by: " ").fromUnknownEncoding))
        case .cue: []
        }
    }

    private static func plsItems(_ lines: [Bytes]) -> [PlaylistItem] {
        var items: [Int: PlaylistItem] = [:]
        for (rawKey, rawValue) in lines.compactMap({ $0.cut(at: "=") }) {
            let (key, value) = (rawKey.trimmed.lowercasedASCII, rawValue.trimmed)
            let name = Bytes(key.array.prefix { $0.isLetter })
            guard let number = key.part(from: name.count).integer else { continue }
            var item = items[number] ?? PlaylistItem(location: "")
            switch name {
            case "file": item.location = value.unquoted ?? value
            case "title": item.title = value.fromUnknownEncoding
            case "length": item.duration = value.leadingInteger.map(TimeSpan.seconds)
            default: continue
            }
            items[number] = item
        }
        return items.sorted { $0.key < $1.key }.map(\.value).filter { !$0.location.isEmpty }
    }

    /// Three elements of a track are all that is needed, which does not take an XML parser.
    private static func xspfItems(_ document: Bytes) -> [PlaylistItem] {
        var (items, position): ([PlaylistItem], Int) = ([], 0)
        while let (track, end) = element("track", in: document, from: position) {
            position = end
            func text(_ name: Bytes) -> Bytes? {
                element(name, in: track, from: 0).map { unescaped($0.content.trimmed) }
            }
            guard let location = text("location"), !location.isEmpty else { continue }
            let isRelative = location.urlScheme == nil && !location.hasPrefix("file:")
            items.append(
                PlaylistItem(
                    location: isRelative ? location.percentDecoded : location, title: text("title"),
                    duration: text("duration")?.leadingInteger.map { .seconds($0 / 1000) }))
        }
        return items
    }

    private static func withoutComments(_ document: Bytes) -> Bytes {
        var (result, position) = (Bytes(), 0)
        while let start = document.offset(of: "<!--", from: position), let end = document.offset(of: "-->", from: start)
        {
            result += document.part(from: position, count: start - position)
            position = end + "-->".count
        }
        return result + document.part(from: position)
    }

    private static func element(_ name: Bytes, in text: Bytes, from start: Int) -> (content: Bytes, end: Int)? {
        var position = start
        while let opening = text.offset(of: "<" + name, from: position) {
            position = opening + 1 + name.count
            guard text.byte(at: position) == ">" || text.byte(at: position) <= 0x20 else { continue }
            guard let open = text.offset(of: ">", from: position), let close = text.offset(of: "</\(name)>", from: open)
            else { return nil }
            return (text.part(from: open + 1, count: close - open - 1), close)
        }
        return nil
    }

    private static func unescaped(_ text: Bytes) -> Bytes {
        if let literal = text.removing(prefix: "<![CDATA[") { return literal.droppingLast("]]>".count) }
        let named: [Bytes: Bytes] = ["amp": "&", "lt": "<", "gt": ">", "quot": "\"", "apos": "'"]
        let pieces = text.pieces(between: "&")
        return pieces.dropFirst().reduce(into: pieces[0]) { result, piece in
            let (entity, rest) = piece.cut(at: ";") ?? ("", piece)
            let number =
                entity.removing(prefix: "#x").map { UInt32($0.text, radix: 16) }
                ?? entity.removing(prefix: "#").flatMap { UInt32($0.text) }
            let replacement = named[entity] ?? number.flatMap(Unicode.Scalar.init).map { Bytes(String($0)) }
            result += replacement.map { $0 + rest } ?? "&" + piece
        }
    }
}
