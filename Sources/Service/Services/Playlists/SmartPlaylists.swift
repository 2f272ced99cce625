import Catalog
import Model
import Platform
import Playlists
import UserData

/// The playlists whose songs are a query's answer. They share their names with the stored ones.
///
/// Songs are found anew for each request. Only a hash of them is kept, by which a change is noticed and announced.
@Loop final class SmartPlaylists {
    private static let countLimit: Int = 1000
    /// Changes that come within this time are looked at together.
    private static let timeToGather: TimeSpan = .milliseconds(100)
    /// How often those are looked at that can change by time alone.
    private static let clockInterval: TimeSpan = .seconds(60)

    private let store: SmartPlaylistStore
    private let stored: StoredPlaylists
    private let catalog: Catalog
    private let events: EventBus
    /// Lines up the changes.
    private let turns: Gate = Gate(limits: [1])

    private var byName: [Bytes: SmartPlaylist]
    /// The songs that have moved or been retagged since the last review.
    private var altered: Set<SongID> = []
    private var isReviewDue: Bool = false
    private var isReviewing: Bool = false
    private var clockTimer: Loop.Timer?

    init(store: SmartPlaylistStore, stored: StoredPlaylists, catalog: Catalog, events: EventBus) async throws {
        self.store = store
        self.stored = stored
        self.catalog = catalog
        self.events = events
        byName = try await store.all().reduce(into: [:]) { $0[$1.name] = $1 }
    }

    // MARK: Reading. A file that another program has given the same name hides a smart playlist.

    func all(beside storedNames: [Bytes]) -> [SmartPlaylist] {
        Set(byName.keys).subtracting(storedNames).sorted().compactMap { byName[$0] }
    }

    func playlist(named name: Bytes) async throws -> SmartPlaylist? {
        guard byName[name] != nil, try await !stored.exists(name) else { return nil }
        return byName[name]
    }

    func songs(in playlist: SmartPlaylist) async throws -> [SongID] {
        try await catalog.read { try $0.findKept(playlist.query) }
    }

    // MARK: Changing

    /// Takes the place of a smart playlist of the same name.
    func save(_ playlist: SmartPlaylist) async throws {
        try await turns.pass {
            try await stored.checkIsFree(playlist.name)
            guard byName[playlist.name] != nil || byName.count < Self.countLimit else {
                throw Failure(.queueFull, "There can be at most \(Self.countLimit) smart playlists")
            }
            try await replace(playlist.name, with: updated(playlist, lookingFor: []).playlist)
        }
    }

    func rename(_ name: Bytes, to newName: Bytes) async throws {
        try await turns.pass {
            guard var playlist = byName[name] else { throw Failure.noSuchPlaylist }
            try await stored.checkIsFree(newName)
            try checkIsFree(newName)
            playlist.name = newName
            try await replace(name, with: playlist)
        }
    }

    func delete(_ name: Bytes) async throws { try await turns.pass { try await replace(name, with: nil) } }

    func checkIsFree(_ name: Bytes) throws(Failure) {
        guard byName[name] == nil else { throw Failure(.exists, "A smart playlist has that name") }
    }

    /// Gives one that is sorted at random a new order, so that it is not the same each time that it is played.
    func reshuffle(_ name: Bytes) {
        guard byName[name]?.isRandom == true else { return }
        byName[name]?.seed = .random(in: .min ... .max)
        reviewSoon()
    }

    // MARK: Noticing changes

    /// For when the library, the stickers or the history have changed.
    func reviewSoon() {
        isReviewDue = !byName.isEmpty
        guard isReviewDue, !isReviewing else { return }
        isReviewing = true
        Loop.spawn { await self.reviewWhileDue() }
    }

    func noteAltered(_ songs: Set<SongID>) {
        guard !byName.isEmpty, !songs.isEmpty else { return }
        altered.formUnion(songs)
        reviewSoon()
    }

    private func reviewWhileDue() async {
        var lastDuration: TimeSpan = .zero
        while isReviewDue {
            // However fast the changes come, this takes less than half of one core.
            await Loop.sleep(for: Self.timeToGather + lastDuration)
            isReviewDue = false
            let start = Instant.now
            let altered = exchange(&altered, with: [])
            for name in byName.keys {
                do { try await turns.pass { try await review(name, altered: altered) } } catch {
                    Log.warnOnce("cannot bring the smart playlist \(name) up to date: \(error)")
                }
            }
            lastDuration = .now - start
        }
        isReviewing = false
        followClock()
    }

    private func review(_ name: Bytes, altered: Set<SongID>) async throws {
        guard let old = byName[name] else { return }
        let (new, hasAltered) = try await updated(old, lookingFor: altered)
        guard new.songsHash != old.songsHash || hasAltered else { return }
        try await replace(name, with: new)
        events.announce(.storedPlaylists)
    }

    private func followClock() {
        guard clockTimer == nil, byName.values.contains(where: \.followsClock) else { return }
        clockTimer = Loop.after(Self.clockInterval) { [self] in
            clockTimer = nil
            reviewSoon()
        }
    }

    /// The playlist with the hash of the songs that it has now, and whether any of `wanted` is among them.
    private func updated(_ playlist: SmartPlaylist, lookingFor wanted: Set<SongID>) async throws -> (
        playlist: SmartPlaylist, hasWanted: Bool
    ) {
        try await catalog.read { snapshot in
            var hash = StableHash()
            let songs = try snapshot.findKept(playlist.query)
            for song in songs { hash.add(Int(song.number)) }
            var updated = playlist
            updated.songsHash = hash.value
            updated.modified = Time.now
            return (updated, !wanted.isEmpty && songs.contains(where: wanted.contains))
        }
    }

    private func replace(_ name: Bytes, with playlist: SmartPlaylist?) async throws {
        try await store.replace(name, with: playlist)
        byName[name] = nil
        if let playlist { byName[playlist.name] = playlist }
        // A change may have come while its songs were being found.
        reviewSoon()
    }
}
