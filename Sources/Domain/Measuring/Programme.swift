import Model
import Platform
import Repositories

/// The songs that are measured together: an album, or one song that names none.
struct Programme: Sendable {
    /// One of its songs, with what is known of it.
    struct Member: Sendable {
        let id: SongID
        let song: Song
        /// The `FileStatus.stamp` of its file.
        let stamp: Int
        /// A hash of its audio, which stays through moves and new tags.
        let content: Int
        let record: LoudnessRecord?

        /// Nil if its audio has changed since.
        var measurement: Measurement? {
            guard case .measured(let measurement, content, _) = record else { return nil }
            return measurement
        }

        /// Whether it has a record that still holds.
        var isKnown: Bool {
            switch record {
            case .measured: measurement != nil
            case .tagged(let recorded), .unreadable(let recorded): recorded == stamp
            case nil: false
            }
        }
    }

    let members: [Member]
    let isAlbum: Bool

    /// A hash of all its audio, in whatever order.
    var content: Int { members.reduce(0) { $0 &+ $1.content } }

    var hasUnknownSong: Bool { !members.allSatisfy(\.isKnown) }

    var needsMeasuring: Bool { hasUnknownSong || wasMeasuredWithOtherSongs }

    private var wasMeasuredWithOtherSongs: Bool {
        let whole = content
        return members.contains { member in
            guard case .measured(_, _, let albumContent) = member.record else { return false }
            return albumContent != whole
        }
    }
}
