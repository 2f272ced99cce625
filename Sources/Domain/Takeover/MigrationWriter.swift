import Model
import Platform
import Repositories
import SQLite

/// Writes what MPD's files hold into the user data. Songs get identities by path alone, which the first scan adopts.
struct MigrationWriter {
    /// What has been written, in phrases for the log.
    private(set) var summary: [String] = []

    private let mpdDatabase: MPDDatabase
    private let database: Database
    private var identities: [URI: SongID] = [:]

    init(from mpdDatabase: MPDDatabase, to database: Database) {
        self.mpdDatabase = mpdDatabase
        self.database = database
    }

    /// Gives each of MPD's songs an identity with its date added. It must come first, or songs would get today's.
    mutating func writeDates() throws {
        identities.reserveCapacity(mpdDatabase.songs.count)
        for song in mpdDatabase.songs { _ = try identity(of: song.uri, added: mpdDatabase.dateAdded(of: song)) }
        note(mpdDatabase.songs.count, "date added", "dates added")
    }

    mutating func writeStickers(_ stickers: MPDStickers) throws {
        for sticker in stickers.all {
            let target: StickerTarget =
                if case .song = sticker.domain {
                    .song(try identity(of: URI(sticker.uri)))
                } else {
                    .named(type: sticker.domain.name, name: sticker.uri)
                }
            try StickerRepository(database).set(sticker.name, to: sticker.value, on: target)
        }
        note(stickers.all.count, "sticker", "stickers")
    }

    /// Writes the queue, the place in it and the options.
    mutating func writePlayer(from state: MPDState, partition: PartitionName) throws {
        guard state.hasPlayer else { return }
        var player = SavedPlayer(partition: partition)
        player.options = state.options
        player.lastPlaylist = state.lastPlaylist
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
        try players.record(QueueEdit(keptFront: 0, keptBack: 0, entries: entries[...]), partition: partition)

        note(entries.count, "queue entry", "queue entries")
        if player.position != nil { summary.append("the position") }
        summary.append("the options")
    }

    mutating func writeOutputs(
        _ outputs: [MPDMigration.Output], from state: MPDState, partition: PartitionName
    ) throws {
        let saved: [SavedOutput] = outputs.compactMap { output in
            guard let isEnabled = state.outputs[output.nameInMPD] else { return nil }
            let volume = output.takesVolume ? state.volume : nil
            return SavedOutput(name: output.name, isEnabled: isEnabled, volume: volume, partition: partition)
        }
        for output in saved { try PlayerRepository(database).save(output) }
        if saved.contains(where: { $0.volume != nil }) { summary.append("the volume") }
        note(saved.count, "output state", "output states")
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
    private mutating func identity(of uri: URI, added: Int? = nil) throws -> SongID {
        if let id = identities[uri] { return id }
        let id = try IdentityRepository(database).create(uri: uri, added: added ?? Time.now, signature: .unknown)
        identities[uri] = id
        return id
    }

    private mutating func note(_ count: Int, _ one: String, _ several: String) {
        if count > 0 { summary.append("\(count) \(count == 1 ? one : several)") }
    }
}
