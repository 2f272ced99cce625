import Model
import Platform
import Text

/// What two rips of one song have in common, though their audio differs.
public struct Likeness: Sendable {
    /// Rips differ in the gaps around a song.
    private static let tolerance: TimeSpan = .seconds(2)

    /// A stored hash of the title and the artist.
    let nameHash: Int
    /// A stored hash of the album.
    public let albumHash: Int
    public let duration: TimeSpan

    public func matches(_ other: Likeness) -> Bool {
        let difference = max(duration, other.duration) - min(duration, other.duration)
        return nameHash == other.nameHash && difference <= Self.tolerance
    }
}

extension Likeness {
    /// Nil for a song without a title.
    public init?(of song: Song) {
        guard let title = song.tags[.title] else { return nil }
        self.init(
            nameHash: Self.hash(of: [title, song.tags[.artist]]), albumHash: Self.hash(of: [song.tags[.album]]),
            duration: song.duration ?? .zero)
    }

    /// Case and punctuation do not count.
    private static func hash(of names: [Bytes?]) -> Int {
        var hash = StableHash()
        for name in names { hash.add(Word.split(name ?? "").map(\.joined).joined(by: "")) }
        return hash.value
    }
}
