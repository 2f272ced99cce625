import Model
import Platform

/// Reads the entries of XSPF, ASX and RSS. A fault in the XML costs only the rest of the entry that it is in.
struct XMLPlaylistReader {
    /// After this many faults a document is taken to be no XML at all.
    private static let faultLimit: Int = 10_000

    private var dialect: XMLDialect?
    private var items: [PlaylistItem] = []
    /// The names of the elements that are open, outermost first.
    private var openElements: [Bytes] = []
    /// The place of the current entry in `openElements`.
    private var entryDepth: Int?
    /// What the current entry has said. Of several values for one field, the first counts.
    private var fields: [XMLDialect.Field: Bytes] = [:]
    /// The text so far of the entry's child that is open.
    private var fieldText: Bytes = Bytes()

    /// `document` is in UTF-8.
    static func items(in document: Bytes, name: URI, limit: Int) throws(Failure) -> [PlaylistItem] {
        let text = document.asStrictXML
        guard let start = text.offset(of: "<") else { return [] }
        var reader = XMLPlaylistReader()
        let fault = try reader.read(text, from: start, limit: limit)
        guard let dialect = reader.dialect else {
            guard let fault else { throw .notAPlaylist("XML other than XSPF, ASX or RSS") }
            throw Failure(.argument, "Malformed XML playlist: \(fault.description(in: text))")
        }
        guard let fault else { return reader.items }
        let message = "Malformed \(dialect.name) playlist: \(fault.description(in: text))"
        guard !reader.items.isEmpty else { throw Failure(.argument, message) }
        Log.warnOnce("\(name): \(message). The entries around that place are read")
        return reader.items
    }

    /// Returns the first fault.
    private mutating func read(_ text: Bytes, from start: Int, limit: Int) throws(Failure) -> XMLParser.Fault? {
        var firstFault: XMLParser.Fault?
        var offset = start
        for _ in 0..<Self.faultLimit {
            // After a fault, a made-up root holds the entries that follow.
            let root: Bytes = firstFault == nil ? "" : "<rest>"
            let fault = XMLParser.parse(text, from: offset, after: root) { if items.count <= limit { handle($0) } }
            finishEntry()
            openElements = []
            guard items.count <= limit else { throw .playlistTooLong(limit: limit) }
            guard let fault else { return firstFault }
            firstFault = firstFault ?? fault
            // The fault may be in the root's own tag.
            if dialect == nil, !fault.isRefusal { dialect = XMLDialect.all.first { text.includes("<" + $0.root) } }
            guard let entry = dialect?.entries.first, !fault.isRefusal,
                let next = text.offset(of: "<" + entry, from: max(fault.offset, offset + 1))
            else { return firstFault }
            offset = next
        }
        throw Failure(.argument, "Malformed XML playlist: it has more than \(Self.faultLimit) faults")
    }

    private mutating func handle(_ event: XMLParser.Event) {
        switch event {
        case .start(let name, let attributes): open(name, attributes: attributes)
        case .text(let text): if let entryDepth, openElements.count > entryDepth + 1 { fieldText += text }
        case .end: close()
        }
    }

    private mutating func open(_ name: Bytes, attributes: [(name: Bytes, value: Bytes)]) {
        if dialect == nil { dialect = XMLDialect.all.first { $0.root == name } }
        // Programs put what they like into an extension of XSPF.
        let startsEntry = dialect?.entries.contains(name) == true && !openElements.contains("extension")
        if startsEntry, entryDepth == nil { entryDepth = openElements.count }
        openElements.append(name)
        guard entryDepth != nil else { return }
        for attribute in attributes { set(dialect?.attributes["\(name) \(attribute.name)"], to: attribute.value) }
    }

    private mutating func close() {
        guard let name = openElements.popLast(), let entryDepth else { return }
        if openElements.count == entryDepth {
            finishEntry()
        } else if openElements.count == entryDepth + 1 {
            set(dialect?.texts[name], to: exchange(&fieldText, with: Bytes()))
        }
    }

    private mutating func set(_ field: XMLDialect.Field?, to text: Bytes) {
        guard let field, !text.trimmed.isEmpty else { return }
        // An entry may name one stream by several protocols.
        let isBetter = field == .location && Self.isWebAddress(text) && fields[field].map(Self.hasOtherProtocol) == true
        guard fields[field] == nil || isBetter else { return }
        fields[field] = text.trimmed.replacing("\n", with: " ")
    }

    private static func isWebAddress(_ text: Bytes) -> Bool { text.trimmed.urlScheme?.hasPrefix("http") == true }

    private static func hasOtherProtocol(_ text: Bytes) -> Bool {
        text.urlScheme.map { $0 != "file" && !$0.hasPrefix("http") } ?? false
    }

    private mutating func finishEntry() {
        if let location = fields[.location] {
            let tags = Tags(Tag.allCases.compactMap { tag in fields[.tag(tag)].map { (tag, $0) } })
            let seconds =
                fields[.milliseconds]?.leadingInteger.map { $0 / 1000 } ?? fields[.clockTime].map(Self.seconds)
            items.append(PlaylistItem(location: location, tags: tags, duration: seconds.map(TimeSpan.seconds)))
        }
        fields = [:]
        fieldText = Bytes()
        entryDepth = nil
    }

    private static func seconds(inClockTime text: Bytes) -> Int {
        text.pieces(between: ":").prefix(3).reduce(0) { $0 * 60 + ($1.leadingInteger ?? 0) }
    }
}
