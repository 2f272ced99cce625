import Model
import Platform

/// Bounds on the work and memory that one file can claim. Each is far above real use.
enum TagLimits {
    static let tagsPerEnd: Int = 16
    static let itemsPerTag: Int = 10_000
    static let keyBytes: Int = 256
    static let textBytes: Int = 256 << 10
    static let cueSheetBytes: Int = 1 << 20
}

/// Gathers a song's tags from named items.
struct TagCollector {
    private static let names: [Bytes: (tag: Tag, isFallback: Bool)] = {
        let standard: [Bytes: Tag] = [
            "tracknumber": .track, "discnumber": .disc, "description": .comment, "movement": .movementNumber,
            "movementname": .movement, "musicbrainz artist id": .artistID, "musicbrainz album id": .albumID,
            "musicbrainz album artist id": .albumArtistID, "musicbrainz track id": .trackID,
            "musicbrainz release track id": .releaseTrackID, "musicbrainz work id": .workID,
            "musicbrainz release group id": .releaseGroupID,
        ]
        // Taggers write these beside the standard name, so counting both would double the value.
        let fallbacks: [Bytes: Tag] = [
            "album artist": .albumArtist, "album_artist": .albumArtist, "year": .date, "originalyear": .originalDate,
            "organization": .label, "publisher": .label,
        ]
        var names = fallbacks.mapValues { (tag: $0, isFallback: true) }
        for tag in Tag.allCases { names[tag.protocolName.lowercasedASCII] = (tag, false) }
        for (name, tag) in standard { names[name] = (tag, false) }
        return names
    }()

    private var standard: Tags = Tags()
    private var fallback: Tags = Tags()

    var tags: Tags { fallback.isEmpty ? standard : standard.completed(by: fallback) }

    /// The name may be in any letter case. `values` is called only if the name stands for a tag.
    mutating func add(named name: Bytes, values: () throws -> [Bytes]) rethrows {
        guard let (tag, isFallback) = Self.names[name.lowercasedASCII] else { return }
        for value in try values() {
            if isFallback { fallback.add(tag, value) } else { standard.add(tag, value) }
        }
    }
}

extension Tags {
    init(named items: [Comment]) {
        var collector = TagCollector()
        for (key, value) in items { collector.add(named: key) { [value] } }
        self = collector.tags
    }

    /// The first of these, completed by the others in turn.
    init(merging layers: [Tags]) {
        self = layers.reduce(Tags()) { $0.isEmpty ? $1 : $1.isEmpty ? $0 : $0.completed(by: $1) }
    }
}
