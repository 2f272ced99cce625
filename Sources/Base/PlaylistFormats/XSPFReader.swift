import Model
import Platform
import Text

/// Reads the location, title and duration of each track in XSPF.
///
/// Elements count by their local names, since many files leave the namespace out or misspell it.
struct XSPFReader {
    private static let fieldNames: [Bytes] = ["location", "title", "duration"]

    private var items: [PlaylistItem] = []
    /// The names of the elements that are open, outermost first.
    private var openElements: [Bytes] = []
    /// The text of each child of the current track. Of several with one name, the first counts.
    private var fields: [Bytes: Bytes] = [:]
    /// The text so far of the track's child that is open.
    private var fieldText: Bytes = Bytes()
    /// The place of the current track in `openElements`.
    private var trackDepth: Int?

    static func items(in content: Bytes, limit: Int) throws(Failure) -> [PlaylistItem] {
        // Editors save a file in another encoding without touching its declaration, so that is not asked.
        let document = content.textLines.joined.fromUnknownEncoding
        guard !document.trimmed.isEmpty else { return [] }
        var reader = XSPFReader()
        do {
            try XMLParser.parse(utf8: document) { if reader.items.count <= limit { reader.handle($0) } }
        } catch {
            throw Failure(.argument, "Malformed XSPF playlist: line \(error.line): \(error.cause)")
        }
        guard reader.items.count <= limit else { throw .playlistTooLong(limit: limit) }
        return reader.items
    }

    private mutating func handle(_ event: XMLParser.Event) {
        switch event {
        case .start(let name): open(name)
        case .text(let text): if isInField { fieldText += text }
        case .end: close()
        }
    }

    private var isInField: Bool { trackDepth.map { openElements.count > $0 + 1 } ?? false }

    private mutating func open(_ name: Bytes) {
        // Programs put what they like into an extension.
        let startsTrack = name == "track" && trackDepth == nil && !openElements.contains("extension")
        if startsTrack { trackDepth = openElements.count }
        openElements.append(name)
    }

    private mutating func close() {
        guard let name = openElements.popLast(), let trackDepth else { return }
        if openElements.count == trackDepth {
            finishTrack()
        } else if openElements.count == trackDepth + 1 {
            let isWanted = Self.fieldNames.contains(name) && fields[name] == nil
            if isWanted { fields[name] = fieldText.trimmed.replacing("\n", with: " ") }
            fieldText = Bytes()
        }
    }

    private mutating func finishTrack() {
        if let location = fields["location"], !location.isEmpty {
            let milliseconds = fields["duration"]?.leadingInteger
            let duration = milliseconds.map { TimeSpan.seconds($0 / 1000) }
            items.append(PlaylistItem(location: location, title: fields["title"], duration: duration))
        }
        fields = [:]
        trackDepth = nil
    }
}
