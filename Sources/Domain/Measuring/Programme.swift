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
    }

    let members: [Member]
    let isAlbum: Bool

    /// A hash of all its audio, in whatever order.
    var content: Int { members.reduce(0) { $0 &+ $1.content } }

    /// Whether a song is new to it, or it is no longer what was measured.
    var needsMeasuring: Bool {
        let whole = content
        return members.contains { member in
            switch member.record {
            case .measured(_, let content, let albumContent): content != member.content || albumContent != whole
            case .tagged(let stamp), .unreadable(let stamp): stamp != member.stamp
            case nil: true
            }
        }
    }
}
