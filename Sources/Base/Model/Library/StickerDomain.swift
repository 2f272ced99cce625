import Platform

/// What clients attach stickers to.
public enum StickerDomain: Sendable {
    case song, playlist, filter
    case tag(Tag)

    /// The tags whose values can have stickers.
    public static let tags: [Tag] = [
        .artist, .album, .albumArtist, .title, .genre, .composer, .performer, .conductor, .work, .ensemble, .location,
        .label, .artistID, .albumID, .albumArtistID, .releaseTrackID, .workID,
    ]

    public static let all: [StickerDomain] = [.filter, .playlist, .song] + tags.map(StickerDomain.tag)

    /// Finds a domain by its name, which for a tag may be in any letter case.
    public init(named name: Bytes) throws(Failure) {
        let storedName = Tag(named: name)?.protocolName ?? name
        guard let domain = Self.all.first(where: { $0.name == storedName }) else {
            throw Failure(.argument, "unknown sticker domain \"\(name)\"")
        }
        self = domain
    }

    /// The name under which its stickers are stored.
    public var name: Bytes {
        switch self {
        case .song: "song"
        case .playlist: "playlist"
        case .filter: "filter"
        case .tag(let tag): tag.protocolName
        }
    }
}
