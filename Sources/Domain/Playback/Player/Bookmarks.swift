import Model
import Platform

/// Where songs were left. All players share them, and they are saved along with the players.
final class Bookmarks {
    /// A song that is left this near to its start or its end has no place to go on from.
    private static let margin: TimeSpan = .seconds(5)

    /// The changes that the user data lacks. Nil stands for a bookmark that was removed.
    private(set) var unsaved: [SongID: TimeSpan?] = [:]

    private let resuming: ListeningSettings.Resuming
    private let lookUpSaved: (SongID) -> TimeSpan?

    init(resuming: ListeningSettings.Resuming = .none, lookUpSaved: @escaping (SongID) -> TimeSpan? = { _ in nil }) {
        self.resuming = resuming
        self.lookUpSaved = lookUpSaved
    }

    func areKept(for song: Song) -> Bool { resuming.applies(to: song) }

    func position(in song: Song) -> TimeSpan? {
        song.id.flatMap { unsaved[$0] ?? lookUpSaved($0) }.flatMap { Self.isInside(song, $0) ? $0 : nil }
    }

    func setPosition(_ position: TimeSpan, in song: Song) {
        if let id = song.id { unsaved[id] = .some(Self.isInside(song, position) ? position : nil) }
    }

    func didSave(_ saved: [SongID: TimeSpan?]) { unsaved = unsaved.filter { saved[$0.key] != .some($0.value) } }

    private static func isInside(_ song: Song, _ position: TimeSpan) -> Bool {
        position >= margin && song.duration.map { position <= $0 - margin } != false
    }
}

extension PlayerState {
    /// An entry that plays only a part of its song neither uses nor moves the bookmark.
    func keepsBookmark(_ track: LoadedTrack) -> Bool {
        track.entry.range == .whole && bookmarks.areKept(for: track.song)
    }

    func bookmark(in track: LoadedTrack) -> TimeSpan? {
        keepsBookmark(track) ? bookmarks.position(in: track.song) : nil
    }

    /// Notes how far the song that plays has come.
    mutating func noteBookmark() {
        guard let listen, listen.keepsBookmark, listen.position != listen.bookmarked else { return }
        bookmarks.setPosition(listen.position, in: listen.song)
        self.listen?.bookmarked = listen.position
    }

    func removeBookmark() {
        if let listen, listen.keepsBookmark { bookmarks.setPosition(.zero, in: listen.song) }
    }
}
