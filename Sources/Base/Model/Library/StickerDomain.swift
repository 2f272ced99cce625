import Platform

/// What clients attach stickers to.
public enum StickerDomain: Sendable {
    case song, playlist, filter
    case tag(Tag)

    public static let tags: [Tag] = [
        .artist, .album, .albumArtist, .title, .genre, .composer, .performer, .conductor, .work, .ensemble, .location,
        .label, .artistID, .albumID, .albumArtistID, .releaseTrackID, .workID,
    ]

    public static let all: [StickerDomain] = [.filter, .playlist, .song] + tags.map(StickerDomain.tag)

    public init(named name: Bytes) throws(Failure) {
        guard let domain = Self.all.first(where: { $0.name == Tag(named: name)?.protocolName ?? name }) else {
            throw Failure(.argument, "unknown sticker domain \"\(name)\"")
        }
        self = domain
    }

    /// As it is stored.
    public var name: Bytes {
        switch self {
        case .song: "song"
        case .playlist: "playlist"
        case .filter: "filter"
        case .tag(let tag): tag.protocolName
        }
    }
}
