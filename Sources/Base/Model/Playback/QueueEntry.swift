/// Names a queue entry while it moves about. Ids are not kept across restarts.
public struct EntryID: Hashable, Comparable, Sendable {
    public let number: Int32

    @inlinable public init(_ number: Int32) { self.number = number }

    @inlinable public static func < (left: EntryID, right: EntryID) -> Bool { left.number < right.number }
    @inlinable public static func == (left: EntryID, right: EntryID) -> Bool { left.number == right.number }
}

/// One song in a queue. It is small, because a queue may hold a million.
public struct QueueEntry: Sendable {
    /// What only few entries have.
    public final class Details: Sendable {
        /// The song, if the library does not hold it.
        public let song: Song?
        /// The part of the song that a client has chosen to play.
        public let range: TimeRange

        public init(song: Song?, range: TimeRange) {
            self.song = song
            self.range = range
        }
    }

    /// Given by the queue that takes the entry in.
    public var id: EntryID = EntryID(0)
    /// Unknown when `details` holds the song.
    public let songID: SongID
    public var priority: UInt8 = 0
    public var details: Details?

    @inlinable public init(_ reference: SongReference) {
        switch reference {
        case .library(let id):
            songID = id
        case .other(let song):
            songID = .unknown
            details = Details(song: song, range: .whole)
        }
    }

    public var reference: SongReference { details?.song.map { .other($0) } ?? .library(songID) }
    public var range: TimeRange { details?.range ?? .whole }
}
