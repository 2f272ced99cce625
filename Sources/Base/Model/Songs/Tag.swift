import Platform

/// In MPD's order, which clients rely on. The raw values are stored, so new tags go at the end.
public enum Tag: UInt8, CaseIterable, Sendable {
    case artist, artistSort, album, albumSort, albumArtist, albumArtistSort, title, titleSort, track, name, genre
    case mood, date, originalDate, composer, composerSort, performer, conductor, work, movement, movementNumber
    case showMovement, ensemble, location, grouping, comment, disc, label
    case artistID, albumID, albumArtistID, trackID, releaseTrackID, workID, releaseGroupID

    public static let names: [Bytes] = [
        "Artist", "ArtistSort", "Album", "AlbumSort", "AlbumArtist", "AlbumArtistSort", "Title", "TitleSort", "Track",
        "Name", "Genre", "Mood", "Date", "OriginalDate", "Composer", "ComposerSort", "Performer", "Conductor", "Work",
        "Movement", "MovementNumber", "ShowMovement", "Ensemble", "Location", "Grouping", "Comment", "Disc", "Label",
        "MUSICBRAINZ_ARTISTID", "MUSICBRAINZ_ALBUMID", "MUSICBRAINZ_ALBUMARTISTID", "MUSICBRAINZ_TRACKID",
        "MUSICBRAINZ_RELEASETRACKID", "MUSICBRAINZ_WORKID", "MUSICBRAINZ_RELEASEGROUPID",
    ]

    private static let byLowercasedName: [Bytes: Tag] = allCases.reduce(into: [:]) {
        $0[$1.protocolName.lowercasedASCII] = $1
    }

    /// In any letter case.
    public init?(named name: Bytes) {
        guard let tag = Self.byLowercasedName[name.lowercasedASCII] else { return nil }
        self = tag
    }

    public var protocolName: Bytes { Self.names[Int(rawValue)] }

    /// The tags that stand in for this one in a song that lacks it, best first.
    public var fallbacks: [Tag] {
        switch self {
        case .albumArtist, .artistSort: [.artist]
        case .albumArtistSort: [.albumArtist, .artistSort, .artist]
        case .albumSort: [.album]
        case .titleSort: [.title]
        case .composerSort: [.composer]
        default: []
        }
    }

    public var isNumber: Bool { self == .track || self == .disc }
}

public struct TagSet: OptionSet, Sendable {
    public let rawValue: UInt64

    @inlinable public init(rawValue: UInt64) { self.rawValue = rawValue }
    public init(tags: [Tag]) { rawValue = tags.reduce(0) { $0 | 1 << $1.rawValue } }

    public static let all: TagSet = TagSet(tags: Tag.allCases)
    public static let standard: TagSet = all.subtracting(TagSet(tags: [.comment]))

    @inlinable public func contains(rawTag: UInt8) -> Bool { rawValue >> rawTag & 1 != 0 }
    public func contains(tag: Tag) -> Bool { contains(rawTag: tag.rawValue) }
    public var tags: [Tag] { Tag.allCases.filter(contains(tag:)) }
}
