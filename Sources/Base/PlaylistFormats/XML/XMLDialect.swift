import Model
import Platform

/// Where one kind of XML playlist keeps its entries. All names are in lower case and without a prefix.
struct XMLDialect {
    /// What a child of an entry holds.
    enum Field: Hashable {
        case location
        case tag(Tag)
        case milliseconds
        /// Seconds, `MM:SS` or `HH:MM:SS`.
        case clockTime
    }

    static let all: [XMLDialect] = [
        XMLDialect(
            name: "XSPF", root: "playlist", entries: ["track"],
            texts: [
                "location": .location, "title": .tag(.title), "creator": .tag(.artist), "album": .tag(.album),
                "tracknum": .tag(.track), "annotation": .tag(.comment), "duration": .milliseconds,
            ], attributes: [:]),
        XMLDialect(
            name: "ASX", root: "asx", entries: ["entry", "entryref"],
            texts: ["title": .tag(.title), "author": .tag(.artist)],
            attributes: ["ref href": .location, "entryref href": .location, "duration value": .clockTime]),
        XMLDialect(
            name: "RSS", root: "rss", entries: ["item"],
            texts: ["title": .tag(.title), "author": .tag(.artist), "duration": .clockTime],
            attributes: ["enclosure url": .location]),
    ]

    let name: String
    let root: Bytes
    let entries: [Bytes]
    /// By the name of the element whose text it is.
    let texts: [Bytes: Field]
    /// By the names of the element and its attribute.
    let attributes: [Bytes: Field]
}
