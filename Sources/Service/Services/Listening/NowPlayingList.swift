import Model
import Platform

/// A song that a device has begun to play.
public struct NowPlaying: Sendable {
    public let song: SongID
    /// The name of the device's key.
    public let listener: Bytes
    public let app: Bytes
    public let since: Instant
    let until: Instant
}

/// The latest song of each key. No app tells of a pause or an end, so a song counts until a while after it should be over.
@Loop final class NowPlayingList {
    private static let timeAfterEnd: TimeSpan = .seconds(60)

    private var byListener: [Bytes: NowPlaying] = [:]

    /// The latest comes first.
    var current: [NowPlaying] { byListener.values.filter { $0.until > .now }.sorted { $0.since > $1.since } }

    func note(_ song: SongID, lasting duration: TimeSpan, by listener: Bytes, in app: Bytes) {
        byListener[listener] = NowPlaying(
            song: song, listener: listener, app: app, since: .now, until: .now + duration + Self.timeAfterEnd)
    }
}
