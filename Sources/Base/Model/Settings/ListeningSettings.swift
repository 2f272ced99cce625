import Platform

/// What the configuration says of counts, of music that goes on, and of scrobbling.
public struct ListeningSettings: Sendable {
    /// Which songs go on from where they were left.
    public enum Resuming: Sendable {
        case none, spoken, all

        public func applies(to song: Song) -> Bool {
            song.id != nil && (self == .all || (self == .spoken && song.isSpoken))
        }
    }

    /// Whether the server raises the stickers that count plays and skips.
    public var countsPlays: Bool = true
    public var resuming: Resuming = .spoken
    /// What a partition has until a client chooses otherwise.
    public var randomMode: RandomMode = .song
    public var autoplay: Autoplay = Autoplay()
    public var scrobbler: ScrobblerSettings?

    public init() {}
}

/// A server that speaks ListenBrainz's protocol.
public struct ScrobblerSettings: Sendable {
    /// What comes before `/1/submit-listens`.
    public let url: URI
    /// A secret, which no message may hold.
    public let token: Bytes

    public init(url: URI, token: Bytes) {
        self.url = url
        self.token = token
    }
}
