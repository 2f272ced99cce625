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

/// What a sticker is stored under.
public enum StickerTarget: Sendable {
    case song(SongID)
    /// A playlist, a tag value or a filter. `type` is the name of its `StickerDomain`.
    case named(type: Bytes, name: Bytes)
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
