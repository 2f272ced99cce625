/// The album of every song, and the song's place in it, as the library had them at one moment.
public struct AlbumMap: Sendable {
    /// Where one song stands.
    public struct Slot: Equatable, Sendable {
        public let album: AlbumID
        /// Counts from zero in the order of discs and tracks.
        public let place: Int32

        public static let none: Slot = Slot(album: .unknown, place: 0)

        public init(album: AlbumID, place: Int32) {
            self.album = album
            self.place = place
        }
    }

    /// By the number of a song's id.
    @usableFromInline var slots: [Slot] = []
    public private(set) var highestAlbum: AlbumID = .unknown

    public init() {}

    @inlinable public subscript(song: SongID) -> Slot {
        slots.indices.contains(Int(song.number)) ? slots[Int(song.number)] : .none
    }

    public mutating func put(_ song: SongID, in slot: Slot) {
        let index = Int(song.number)
        guard index > 0, slot.album > .unknown else { return }
        while slots.count <= index { slots.append(.none) }
        slots[index] = slot
        highestAlbum = max(highestAlbum, slot.album)
    }
}
