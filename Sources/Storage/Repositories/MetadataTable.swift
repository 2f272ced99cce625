import SQLite

/// The table `facts`: the named numbers that each of the two databases keeps about itself.
public struct MetadataTable {
    /// The raw values are stored.
    public enum Name: String {
        /// In the index: a number that grows with every commit.
        case generation
        /// In the index: when a scan last changed it, in seconds since 1970.
        case updated
        /// In the index: the `Folding.version` of its sort keys.
        case folding
        /// In the index: that of its full-text rows.
        case words
        /// In the index: set while it is without its `TagLookups`.
        case lacksLookups = "lacks_lookups"
        /// In the index: a hash of all that decides what is read from a file.
        case reading
        /// In both: a random number that ties an index to the user data whose song identities it uses.
        case owner
        /// In the user data: when the first start looked for MPD's files.
        case takeover
        /// In the user data: the `FileStatus.stamp` of MPD's state file and sticker file when each was last read.
        case mpdStateStamp = "mpd_state_stamp"
        case mpdStickerStamp = "mpd_sticker_stamp"
        /// In the user data: a hash of MPD's queue when it was last seen.
        case mpdQueue = "mpd_queue"
        /// In the user data: a hash of our own queue just after it was taken from MPD.
        case takenQueue = "taken_queue"
        /// In the user data, during a trial: a hash of our own queue when it was last compared with MPD's.
        case trialQueue = "trial_queue"
        /// In the user data: whether songs may have moved since the stored playlists were last brought up to date.
        case arePlaylistsStale = "playlists_stale"
        /// In the user data: how many batches of identities have been written that the index may not agree with.
        case openBatches = "open_batches"
        /// In the user data: the highest number that an album has been given.
        case lastAlbum = "last_album"
        /// In the user data: how often its log has been folded into it.
        case checkpoints
    }

    private let database: Database

    public init(_ database: Database) { self.database = database }

    public func value(_ name: Name) throws -> Int? {
        try database.integer("SELECT value FROM facts WHERE name = ?", name.rawValue)
    }

    /// Nil removes it.
    public func set(_ name: Name, to value: Int?) throws {
        guard let value else { return try database.run("DELETE FROM facts WHERE name = ?", name.rawValue) }
        try database.run("REPLACE INTO facts (name, value) VALUES (?, ?)", name.rawValue, value)
    }
}
