import Platform

/// A name and a value that a client keeps on something, such as `rating` and `8` on a song.
public struct Sticker: Sendable {
    public let name: Bytes
    public let value: Bytes

    public init(name: Bytes, value: Bytes) {
        self.name = name
        self.value = value
    }
}

extension [Sticker] {
    public func value(of name: Bytes) -> Bytes? { first { $0.name == name }?.value }
}

/// The stickers that count what has been heard. The names are myMPD's, and other clients use them too.
public enum CountingSticker {
    public static let playCount: Bytes = "playCount"
    public static let skipCount: Bytes = "skipCount"
    /// When the last play began, in seconds since 1970.
    public static let lastPlayed: Bytes = "lastPlayed"
    public static let lastSkipped: Bytes = "lastSkipped"

    public static let ofPlay: Set<Bytes> = [playCount, lastPlayed]
    public static let ofSkip: Set<Bytes> = [skipCount, lastSkipped]
    public static let all: Set<Bytes> = ofPlay.union(ofSkip)
}

/// The stickers that say what someone thinks of a song. The names and values are myMPD's.
public enum OpinionSticker {
    /// 0 is a dislike, 1 is neutral, and 2 is a like.
    public static let like: Bytes = "like"
    public static let liked: Int = 2
    /// From 0 to 10.
    public static let rating: Bytes = "rating"
    public static let ratingPerStar: Int = 2
    public static let stars: ClosedRange<Int> = 1...5
}

/// What a sticker is stored under.
public enum StickerTarget: Sendable {
    case song(SongID)
    /// A playlist, a tag value or a filter. `type` is the name of its `StickerDomain`.
    case named(type: Bytes, name: Bytes)

    public static func playlist(_ name: Bytes) -> StickerTarget {
        .named(type: StickerDomain.playlist.name, name: name)
    }

    public static func filter(_ filter: Filter) -> StickerTarget {
        .named(type: StickerDomain.filter.name, name: filter.expression)
    }
}

/// One result of a search for stickers.
public struct StickerMatch: Sendable {
    /// A song's URI, or else the target's name.
    public let uri: Bytes
    public let value: Bytes
    /// The value as SQLite casts it: its leading number, or zero.
    public let integer: Int

    public init(uri: Bytes, value: Bytes, integer: Int) {
        self.uri = uri
        self.value = value
        self.integer = integer
    }
}
