import Model
import Platform
import Repositories
import SQLite

/// The artists whose songs one commit retags, by which an artist keeps its id when its name is corrected.
struct ArtistRenames: Sendable {
    /// The new name of some of each artist's songs.
    private var newNames: [Bytes: Bytes] = [:]
    /// Those artists that have no songs left.
    private var departed: [Bytes] = []

    /// To be called before the commit. Only ids up to `highestKnownID` can have had other tags.
    init(in changes: IndexChanges, highestKnownID: SongID, index: SongRepository) throws {
        for new in changes.songs.map(\.indexed) where new.id <= highestKnownID {
            guard let old = try index.song(new.id), old.song.tags != new.song.tags else { continue }
            for tag: Tag in [.artist, .albumArtist] {
                let before = old.song.tags.values(tag)
                let after = new.song.tags.values(tag)
                guard before.count == after.count else { continue }
                for (oldName, newName) in zip(before, after) where !after.contains(oldName) {
                    newNames[oldName] = newName
                }
            }
        }
    }

    var isEmpty: Bool { newNames.isEmpty }

    /// To be called after the commit.
    mutating func findDeparted(index: TagRepository) throws {
        departed = try newNames.keys.sorted().filter { name in
            try index.key(of: name, tag: .artist) == nil && index.key(of: name, tag: .albumArtist) == nil
        }
    }

    func record(in artists: ArtistRepository) throws {
        for (old, new) in newNames { try artists.add(new, origin: old) }
        for old in departed {
            if let new = newNames[old] { try artists.handOver(from: old, to: new) }
        }
    }
}
