import Model
import Platform

/// One hearing of a song, from its start to its end. It adds up the time that was really heard.
struct Listen {
    let entry: EntryID
    let song: Song
    /// Where in the song playback was last seen to be.
    var position: TimeSpan
    /// Whether its song is to go on from where it is left.
    let keepsBookmark: Bool
    /// The position that needs no new bookmark. A player that stands still must not undo what another has heard.
    var bookmarked: TimeSpan?

    /// Where playback began or last landed after a seek.
    private var stretchStart: TimeSpan
    /// The time heard before that, also before a restart.
    var heardEarlier: TimeSpan = .zero

    init(of track: LoadedTrack, from position: TimeSpan, keepsBookmark: Bool) {
        entry = track.entry.id
        song = track.song
        self.position = position
        self.keepsBookmark = keepsBookmark
        bookmarked = position
        stretchStart = position
    }

    var heard: TimeSpan { heardEarlier + max(.zero, position - stretchStart) }

    mutating func seek(to target: TimeSpan) {
        heardEarlier = heard
        position = target
        stretchStart = target
    }

    func event(_ kind: PlaybackEvent.Kind) -> PlaybackEvent { PlaybackEvent(kind, entry: entry, song: song) }
}
