import Model
import Platform
import Repositories
import SQLite

/// Writes what MPD's files hold into the user data. Songs get identities by path alone, which the first scan adopts.
struct Transfer {
    /// Phrases for the log.
    private(set) var taken: [String] = []

    private let known: MPDDatabase
    private let database: Database
    private var identities: [URI: SongID] = [:]

    init(from known: MPDDatabase, to database: Database) { (self.known, self.database) = (known, database) }

    mutating func takeDates() throws {
        identities.reserveCapacity(known.songs.count)
        for song in known.songs { _ = try identity(of: song.uri, added: known.dateAdded(of: song)) }
        note(known.songs.count, "date added", "dates added")
    }

    mutating func take(_ stickers: MPDStickers) throws {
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

    mutating func take(_ state: MPDState, partition: PartitionName) throws {
        guard state.hasPlayer else { return }
        var player = SavedPlayer(partition: partition)
        (player.options, player.lastPlaylist) = (state.options, state.lastPlaylist)
        var entries: [QueueEntry] = []
        for (position, saved) in state.queue.enumerated() {
            guard var entry = try entry(for: saved.song) else {
                Log.warning("entry \(position + 1) of MPD's queue has an impossible name and is left out")
                continue
            }
            if position == state.position {
                (player.position, player.state) = (entries.count, state.state)
                player.elapsed = state.elapsed
            }
            entry.priority = saved.priority
            entries.append(entry)
        }
        let players = PlayerRepository(database)
        try players.save(player)
        try players.record(QueueEdit(keptFront: 0, keptBack: 0, entries: entries[...]), partition: partition)
        note(entries.count, "queue entry", "queue entries")
        taken += (player.position == nil ? [] : ["the position"]) + ["the options"]
    }

    mutating func takeOutputs(_ outputs: [MPDMigration.Output], from state: MPDState, partition: PartitionName) throws {
        let saved = outputs.compactMap { output in
            state.outputs[output.nameInMPD].map {
                SavedOutput(
                    name: output.name, isEnabled: $0, volume: output.takesVolume ? state.volume : nil,
                    partition: partition)
            }
        }
        for output in saved { try PlayerRepository(database).save(output) }
        if saved.contains(where: { $0.volume != nil }) { taken.append("the volume") }
        note(saved.count, "output state", "output states")
    }

    private mutating func entry(for saved: Song) throws -> QueueEntry? {
        var song = saved
        if song.uri.urlScheme != nil || song.uri.isAbsolute {
            guard song.uri.bytes.fitsALine else { return nil }
            song.range = .whole
            var entry = QueueEntry(.other(song))
            entry.details = QueueEntry.Details(song: song, range: saved.range)
            return entry
        }
        guard song.uri.isSongURI else { return nil }
        // A track of a cue sheet carries its own file, range and tags, and so can play before the scan has reached it.
        let original = known[song.uri]
        song.container = original?.container
        let hasOwnTitle = song.tags[.title].map { $0 != original?.title } ?? false
        let isTrackOfUnknownFile = song.container == nil && song.uri.parent.fileSuffix == "cue"
        if song.container != nil || (hasOwnTitle && !isTrackOfUnknownFile) {
            song.duration = song.range.duration(ofFileLasting: song.duration)
            return QueueEntry(.other(song))
        }
        var entry = QueueEntry(.library(try identity(of: song.uri)))
        if song.range != .whole, !isTrackOfUnknownFile {
            entry.details = QueueEntry.Details(song: nil, range: song.range)
        }
        return entry
    }

    private mutating func identity(of uri: URI, added: Int? = nil) throws -> SongID {
        if let id = identities[uri] { return id }
        let id = try IdentityRepository(database).create(uri: uri, added: added ?? Time.now, signature: .unknown)
        identities[uri] = id
        return id
    }

    private mutating func note(_ count: Int, _ one: String, _ several: String) {
        if count > 0 { taken.append("\(count) \(count == 1 ? one : several)") }
    }
}
