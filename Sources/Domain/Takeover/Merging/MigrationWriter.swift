import Model
import Platform
import Repositories
import SQLite

/// Writes what MPD's files hold into the user data. Songs get identities by path alone, which a scan adopts.
struct MigrationWriter {
    /// What has been written, in phrases for the log.
    private(set) var summary: [String] = []

    private let mpdDatabase: MPDDatabase
    /// Whether the user data is new, so that no song has an identity yet.
    private let isFirst: Bool
    private let database: Database
    private var identities: [URI: SongID] = [:]

    init(from mpdDatabase: MPDDatabase, to database: Database, isFirst: Bool) {
        self.isFirst = isFirst
        self.mpdDatabase = mpdDatabase
        self.database = database
    }

    /// Gives each of MPD's songs an identity with its date added.
    mutating func writeDates() throws {
        identities.reserveCapacity(mpdDatabase.songs.count)
        for song in mpdDatabase.songs { _ = try identity(of: song.uri) }
        note(mpdDatabase.songs.count, "date added", "dates added")
    }

    func isKnownToMPD(_ uri: URI) -> Bool { mpdDatabase[uri] != nil }

    mutating func target(type: Bytes, uri: Bytes) throws -> StickerTarget {
        type == "song" ? .song(try identity(of: URI(uri))) : .named(type: type, name: uri)
    }

    /// Writes the queue and the place in it.
    mutating func writeQueue(from state: MPDState) throws {
        var player = try savedPlayer()
        player.lastPlaylist = state.lastPlaylist
        player.position = nil
        player.state = .stop
        player.elapsed = .zero
        player.queueVersion += 1
        var entries: [QueueEntry] = []
        for (position, saved) in state.queue.enumerated() {
            guard var entry = try entry(for: saved.song) else {
                Log.warning("entry \(position + 1) of MPD's queue has an impossible name and is left out")
                continue
            }
            if position == state.position {
                player.position = entries.count
                player.state = state.state
                player.elapsed = state.elapsed
            }
            entry.priority = saved.priority
            entries.append(entry)
        }
        let players = PlayerRepository(database)
        try players.save(player)
        try players.record(QueueEdit(keptFront: 0, keptBack: 0, entries: QueueEntries(entries)), partition: .default)

        note(entries.count, "queue entry", "queue entries")
        if player.position != nil { summary.append("the position") }
    }

    func savedPlayer() throws -> SavedPlayer {
        try PlayerRepository(database).players().first { $0.partition == .default } ?? SavedPlayer(partition: .default)
    }

    /// The queue entry for a song that MPD has saved. Nil if its name is impossible.
    private mutating func entry(for song: Song) throws -> QueueEntry? {
        let isOutsideLibrary = song.uri.isRemote || song.uri.isAbsolute
        if isOutsideLibrary { return song.uri.bytes.fitsALine ? Self.entry(forOutside: song) : nil }
        return song.uri.isSongURI ? try entry(forLibrarySong: song) : nil
    }

    private static func entry(forOutside saved: Song) -> QueueEntry {
        var song = saved
        song.range = .whole
        var entry = QueueEntry(.other(song))
        entry.details = QueueEntry.Details(song: song, range: saved.range)
        return entry
    }

    private mutating func entry(forLibrarySong saved: Song) throws -> QueueEntry {
        let original = mpdDatabase[saved.uri]
        var song = saved
        song.container = original?.container
        let isTrackOfKnownFile = song.container != nil
        let isTrackOfUnknownFile = !isTrackOfKnownFile && song.uri.parent.fileSuffix == "cue"
        let hasOwnTitle = song.tags[.title].map { $0 != original?.title } ?? false

        // A track of a cue sheet carries its own file, range and tags, and so can play before the scan has reached it.
        let carriesItsOwnSong = isTrackOfKnownFile || (hasOwnTitle && !isTrackOfUnknownFile)
        if carriesItsOwnSong {
            song.duration = song.range.duration(ofFileLasting: song.duration)
            return QueueEntry(.other(song))
        }
        var entry = QueueEntry(.library(try identity(of: song.uri)))
        let hasChosenRange = song.range != .whole && !isTrackOfUnknownFile
        if hasChosenRange { entry.details = QueueEntry.Details(song: nil, range: song.range) }
        return entry
    }

    /// The identity of the song at a path, which is made on first need.
    private mutating func identity(of uri: URI) throws -> SongID {
        if let id = try knownIdentity(of: uri) { return id }
        let added = mpdDatabase[uri].flatMap(mpdDatabase.dateAdded) ?? Time.now
        let id = try IdentityRepository(database).create(uri: uri, added: added, signature: .unknown)
        identities[uri] = id
        return id
    }

    /// The song that is at a path, or else the present form of the one that was.
    func knownIdentity(of uri: URI) throws -> SongID? {
        guard identities[uri] == nil, !isFirst else { return identities[uri] }
        if let present = try IdentityRepository(database).present(at: uri) { return present.id }
        guard let former = try FormerURIRepository(database).song(formerlyAt: uri) else { return nil }
        return try HeirRepository(database).successor(of: former)?.id ?? former
    }

    mutating func note(_ phrase: String) { summary.append(phrase) }

    mutating func note(_ count: Int, _ one: String, _ several: String) {
        if count > 0 { summary.append("\(count) \(count == 1 ? one : several)") }
    }
}
