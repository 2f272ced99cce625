import Model
import Platform

/// Gathers a song's tags from named items.
struct TagCollector {
    /// The tag that a name stands for.
    private enum Meaning {
        case standard(Tag)
        /// Counts only without the standard name. Taggers write both, so counting both would double the value.
        case fallback(Tag)
        case flag(TagMarks)
        /// iTunes's kind of media.
        case mediaKind
    }

    /// The standard names that differ from the protocol's.
    private static let standardNames: [Bytes: Tag] = [
        "tracknumber": .track, "discnumber": .disc, "description": .comment, "movement": .movementNumber,
        "movementname": .movement, "musicbrainz artist id": .artistID, "musicbrainz album id": .albumID,
        "musicbrainz album artist id": .albumArtistID, "musicbrainz track id": .trackID,
        "musicbrainz release track id": .releaseTrackID, "musicbrainz work id": .workID,
        "musicbrainz release group id": .releaseGroupID,
    ]
    private static let fallbackNames: [Bytes: Tag] = [
        "album artist": .albumArtist, "album_artist": .albumArtist, "year": .date, "originalyear": .originalDate,
        "organization": .label, "publisher": .label, "setsubtitle": .discSubtitle,
    ]

    /// Every name, in lower case.
    private static let meanings: [Bytes: Meaning] = {
        var meanings = fallbackNames.mapValues(Meaning.fallback)
        for tag in Tag.allCases { meanings[tag.protocolName.lowercasedASCII] = .standard(tag) }
        for (name, tag) in standardNames { meanings[name] = .standard(tag) }
        for name: Bytes in ["compilation", "itunescompilation"] { meanings[name] = .flag(.compilation) }
        meanings["podcast"] = .flag(.spoken)
        meanings["itunesmediatype"] = .mediaKind
        return meanings
    }()

    private var standard: Tags = Tags()
    private var fallback: Tags = Tags()

    var tags: Tags { fallback.isEmpty ? standard : standard.completed(by: fallback) }

    /// The name may be in any letter case. `values` is called only if the name stands for a tag.
    mutating func add(named name: Bytes, values: () throws -> [Bytes]) rethrows {
        switch Self.meanings[name.lowercasedASCII] {
        case .standard(let tag): for value in try values() { standard.add(tag, value) }
        case .fallback(let tag): for value in try values() { fallback.add(tag, value) }
        case .flag(let mark): set(mark, ifAnyOf: try values(), isAmong: ["1", "true", "yes"])
        case .mediaKind: set(.spoken, ifAnyOf: try values(), isAmong: ["2", "21", "audiobook", "podcast"])
        case nil: break
        }
    }

    private mutating func set(_ mark: TagMarks, ifAnyOf values: [Bytes], isAmong wanted: [Bytes]) {
        if values.contains(where: { wanted.contains($0.trimmed.lowercasedASCII) }) { standard.marks.insert(mark) }
    }
}

extension Tags {
    /// The tags that these items stand for.
    init(named items: [Comment]) {
        var collector = TagCollector()
        for item in items { collector.add(named: item.key) { [item.value] } }
        self = collector.tags
    }

}
