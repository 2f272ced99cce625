import Model
import Platform
import Repositories
import SQLite

/// The history, the counts, the bookmarks, and the plays that wait for the scrobbler.
public struct ListeningStore: Sendable {
    private let userData: UserDataStore

    public init(userData: UserDataStore) { self.userData = userData }

    // MARK: Plays and counts

    /// Returns the id of its open play. A song outside the library has none, and no history.
    public func recordPlay(_ hearing: Hearing, isCountOwed: Bool, isScrobbled: Bool) async throws -> Int? {
        try await userData.write { database in
            if isScrobbled { try ScrobbleRepository(database).add(hearing.song, startedAt: hearing.time) }
            guard let song = hearing.song.id else { return nil }
            let play = Play(song: song, time: hearing.time)
            try PlayRepository(database).add(play)
            return try PlayRepository(database).open(play, isCountOwed: isCountOwed)
        }
    }

    public func openPlays() async throws -> [OpenPlay] { try await userData.read { try PlayRepository($0).allOpen() } }

    public func waiveCount(ofOpenPlay id: Int) async throws {
        try await userData.write { try PlayRepository($0).waiveCount(ofOpen: id) }
    }

    /// Raises these counting stickers, and closes the open play in the same transaction.
    public func raise(_ names: Set<Bytes>, on song: SongID, time: Int, closing openPlay: Int?) async throws {
        try await userData.write { database in
            try Self.raise(names, on: song, time: time, in: database)
            if let openPlay { try PlayRepository(database).close(openPlay) }
        }
    }

    /// Records and counts plays that are over, all in one step. Apps send a play again if its reply was lost, so one
    /// that has a time of its own, and is in the history already, is left out.
    public func recordFinished(_ plays: [(hearing: Hearing, hasOwnTime: Bool, isScrobbled: Bool)]) async throws {
        try await userData.write { database in
            let history = PlayRepository(database)
            for (hearing, hasOwnTime, isScrobbled) in plays {
                guard let song = hearing.song.id else { continue }
                let play = Play(song: song, time: hearing.time)
                if hasOwnTime, try history.has(play) { continue }
                try history.add(play)
                try Self.raise(CountingSticker.ofPlay, on: song, time: play.time, in: database)
                if isScrobbled { try ScrobbleRepository(database).add(hearing.song, startedAt: play.time) }
            }
        }
    }

    /// A time never goes back.
    private static func raise(_ names: Set<Bytes>, on song: SongID, time: Int, in database: Database) throws {
        let stickers = StickerRepository(database)
        for name in names {
            if name == CountingSticker.playCount || name == CountingSticker.skipCount {
                try stickers.add("1", sign: 1, to: name, on: .song(song))
            } else if try stickers.value(of: name, on: .song(song))?.number ?? 0 < Double(time) {
                try stickers.set(name, to: "\(time)", on: .song(song))
            }
        }
    }

    // MARK: Bookmarks

    /// Nil removes it.
    public func setBookmark(_ position: TimeSpan?, in song: SongID, comment: Bytes?) async throws {
        try await userData.write { try BookmarkRepository($0).setPosition(position, in: song, comment: comment) }
    }

    // MARK: Scrobbles

    public func nextScrobbles(limit: Int) async throws -> [Scrobble] {
        try await userData.read { try ScrobbleRepository($0).next(limit: limit) }
    }

    public func putBack(_ scrobble: Scrobble) async throws {
        try await userData.write { try ScrobbleRepository($0).putBack(scrobble.id) }
    }

    public func delete(_ scrobbles: [Scrobble]) async throws {
        try await userData.write { for scrobble in scrobbles { try ScrobbleRepository($0).delete(scrobble.id) } }
    }
}
