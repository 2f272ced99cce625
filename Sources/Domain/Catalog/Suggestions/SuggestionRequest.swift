import Model

/// What autoplay asks the library for.
public struct SuggestionRequest: Sendable {
    public let autoplay: Autoplay
    /// How many songs are wanted. An album comes whole, however long it is.
    public let count: Int
    /// The songs that were lately queued or started, the oldest first. One may appear several times.
    public let recent: [SongID]
    /// The songs that similar ones should be like.
    public let models: [SongID]

    public init(autoplay: Autoplay, count: Int, recent: [SongID], models: [SongID]) {
        self.autoplay = autoplay
        self.count = count
        self.recent = recent
        self.models = models
    }
}
