import Platform

/// A kind of tag. They are in MPD's order, which clients rely on. The raw values are stored, so new tags go at the end.
public enum Tag: UInt8, CaseIterable, Sendable {
    case artist, artistSort, album, albumSort, albumArtist, albumArtistSort, title, titleSort, track, name, genre
    case mood, date, originalDate, composer, composerSort, performer, conductor, work, movement, movementNumber
    case showMovement, ensemble, location, grouping, comment, disc, label
    case artistID, albumID, albumArtistID, trackID, releaseTrackID, workID, releaseGroupID
    case discSubtitle

    /// The name of each tag in the protocol, by its raw value.
    public static let names: [Bytes] = [
        "Artist", "ArtistSort", "Album", "AlbumSort", "AlbumArtist", "AlbumArtistSort", "Title", "TitleSort", "Track",
        "Name", "Genre", "Mood", "Date", "OriginalDate", "Composer", "ComposerSort", "Performer", "Conductor", "Work",
        "Movement", "MovementNumber", "ShowMovement", "Ensemble", "Location", "Grouping", "Comment", "Disc", "Label",
        "MUSICBRAINZ_ARTISTID", "MUSICBRAINZ_ALBUMID", "MUSICBRAINZ_ALBUMARTISTID", "MUSICBRAINZ_TRACKID",
        "MUSICBRAINZ_RELEASETRACKID", "MUSICBRAINZ_WORKID", "MUSICBRAINZ_RELEASEGROUPID", "DiscSubtitle",
    ]

    private static let byLowercasedName: [Bytes: Tag] = Dictionary(
        uniqueKeysWithValues: allCases.map { ($0.protocolName.lowercasedASCII, $0) })

    /// Finds a tag by its name, in any letter case.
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
    public var isDate: Bool { self == .date || self == .originalDate }
}
