import Catalog
import Model
import Platform
import Playback
import Scrobbling
import UserData

/// What a device says of the songs that it plays itself. Plays raise stickers, so this takes the permission that those do.
public struct ListeningReporter: Service {
    public nonisolated static let permission: Permissions = .admin

    /// How many seconds a device's clock may be ahead.
    private static let leewayForClocks: Int = 600

    private let grant: Grant
    private var backend: Backend { grant.caller.backend }

    public init(_ grant: Grant) { self.grant = grant }

    public func announce(playing id: SongID, in app: Bytes) throws {
        let song = try ShelfReader(grant).song(id)
        let listener = grant.caller.keyName ?? Bytes(grant.caller.peer.description)
        backend.nowPlaying.note(id, lasting: song.duration ?? .zero, by: listener, in: app)
        backend.scrobbler?.announce(playing: song)
    }

    /// Counts plays at once, however short. A time is in seconds since 1970, and is now if it is missing or impossible.
    /// A song that is missing has its plays when it returns. An unknown one is passed over, so as to hold up no others.
    public func count(_ plays: [(song: SongID, time: Int?)]) async throws {
        let known = try await backend.catalog.lookUp(count: plays.count) { lookup in
            try plays.compactMap { play in try lookup.knownSong(play.song).map { (song: $0, time: play.time) } }
        }
        guard !known.isEmpty else { throw Failure.noSuchSong }
        let possibleTimes = 1...max(1, Time.now + Self.leewayForClocks)
        try await backend.playCounter.count(
            reported: known.map { ($0.song, $0.time.flatMap { possibleTimes.contains($0) ? $0 : nil }) })
    }

    /// Sets where a song was left, for the server's players too. Nil removes the bookmark.
    public func setBookmark(_ position: TimeSpan?, in id: SongID, comment: Bytes? = nil) async throws {
        guard comment?.count ?? 0 <= Tags.valueLimit else {
            throw Failure(.argument, "A comment has at most \(Tags.valueLimit) bytes")
        }
        let song = try ShelfReader(grant).song(id)
        // What the players have yet to save would undo this.
        await backend.partitions.saveBookmarks()
        try await backend.listening.setBookmark(position, in: song.id ?? id, comment: comment)
        backend.events.announce(.stickers)
    }
}
