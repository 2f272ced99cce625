import Model
import Platform
import Text

/// A playlist of any format, local or remote, and the one way to read its entries.
public struct PlaylistFile {
    /// How many bytes the addresses of a download may have in all. A long base would multiply a list of short entries.
    private static let addressesSizeLimit: Int = 64 << 20

    private let content: Bytes
    private let name: URI
    private let format: PlaylistFormat
    private let text: TextDecoder

    /// `name` is its path or address. `servedCharset` is the encoding that a web server states.
    public init(_ content: Bytes, name: URI, format: PlaylistFormat, servedCharset: Bytes? = nil) {
        self.content = content
        self.name = name
        self.format = format
        let chosen = name.isRemote ? name.bytes.fragmentParameter("charset") : nil
        let declared = Self.declaredCharset(of: content, chosen: chosen, served: servedCharset)
        text = TextDecoder(declared: declared.flatMap(TextEncoding.init(named:)))
    }

    /// The content decides the format, since files get misnamed and addresses have no suffix.
    public init(recognising content: Bytes, name: URI, servedCharset: Bytes? = nil) throws(Failure) {
        let marked = try PlaylistFormat(markedIn: content)
        let named = PlaylistFormat(suffix: name.fileSuffix)
        // A comment that opens a PLS file does not make it M3U.
        let isPLS = named == .pls && content.lowercasedASCII.includes("file1=")
        let isXML = named == .xml && content.includes("</")
        // A server's complaint would read as a list of relative addresses.
        if name.isRemote, marked == nil, !isPLS, !isXML, !content.textLines.allSatisfy(Self.mayBeAddress) {
            throw .notAPlaylist("other text")
        }
        let format = isPLS ? .pls : marked ?? (isXML ? .xml : .m3u)
        self.init(content, name: name, format: format, servedCharset: servedCharset)
    }

    /// Those entries of a local file that are in the window. More than `limit` are refused.
    public func items(in window: Range<Int> = 0..<Int.max, limit: Int = PlaylistFormat.usualEntryLimit) throws(Failure)
        -> [PlaylistItem]
    {
        var items = try literalItems(in: window, limit: limit)
        guard format == .xml else { return items }
        // Every location in XML is escaped as a URL is. Those with a scheme stay URLs, and the others become paths.
        for index in items.indices {
            let location = items[index].location
            let hasScheme = location.urlScheme != nil || location.hasPrefix("file:")
            if !hasScheme { items[index].location = location.percentDecoded }
        }
        return items
    }

    /// The first `limit` entries of a download, each as a whole URL. `address` is where its redirects ended.
    public func items(from address: URI, limit: Int = .max) throws(Failure) -> [PlaylistItem] {
        let base = BaseURL(address)
        var items = try literalItems(in: 0..<limit, limit: PlaylistFormat.usualEntryLimit)
        var addressesSize = 0
        for index in items.indices {
            items[index].location = try base.resolving(items[index].location).bytes
            addressesSize += items[index].location.count
            guard addressesSize <= Self.addressesSizeLimit else { throw Failure(.argument, "Playlist is too large") }
        }
        return items
    }

    private func literalItems(in window: Range<Int>, limit: Int) throws(Failure) -> [PlaylistItem] {
        defer { text.reportLegacyText(in: name) }
        switch format {
        case .m3u:
            let all = M3UEntry.items(in: content, text: text)
            let items = Array(all.dropFirst(window.lowerBound).prefix(min(window.count, limit + 1)))
            guard items.count <= limit else { throw .playlistTooLong(limit: limit) }
            return items
        case .pls: return Array(try PLSReader.items(in: content, text: text, limit: limit).within(window))
        case .xml:
            let document = text.decode(content.textLines.joined)
            return Array(try XMLPlaylistReader.items(in: document, name: name, limit: limit).within(window))
        case .cue: return []
        }
    }

    /// The name of the encoding that a file is said to have. One with a byte-order mark, or in UTF-16, has none.
    static func declaredCharset(of content: Bytes, chosen: Bytes? = nil, served: Bytes? = nil) -> Bytes? {
        guard !content.hasPrefix(.byteOrderMark), !content.startsAsUTF16 else { return nil }
        let opening = PlaylistFormat.opening(of: content)
        let directive = opening.textLines.lazy.compactMap { $0.removing(prefix: "#extenc:") }.first
        if let name = chosen ?? directive { return name }
        // Editors save a file as UTF-8 without touching its XML declaration, and servers state a default.
        guard let name = charset(inXMLDeclaration: opening) ?? served, !content.isValidUTF8 else { return nil }
        return name
    }

    private static func mayBeAddress(_ line: Bytes) -> Bool {
        !M3UEntry.namesSong(line) || !line.trimmed.includes(" ") || line.includes("/")
            || !line.trimmed.fileSuffix.isEmpty
    }

    private static func charset(inXMLDeclaration opening: Bytes) -> Bytes? {
        guard let declaration = opening.removing(prefix: "<?xml")?.cut(at: ">")?.before else { return nil }
        let pieces = declaration.replacing("'", with: "\"").pieces(between: "\"")
        return pieces.drop { !$0.includes("encoding") }.dropFirst().first
    }
}
