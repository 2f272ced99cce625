import DataFiles
import Model
import Platform
import Repositories
import SQLite

/// Finds out from the index and the user data what there is to measure. Every call may block.
struct ProgrammeFinder: Sendable {
    /// A programme that waits, named by one of its songs.
    struct Waiting: Sendable {
        let song: SongID
        let songCount: Int
    }

    /// A programme that needs measuring, if any, and the songs that were passed over on the way to it.
    typealias Choice = (programme: Programme?, passed: Set<SongID>)

    /// So many songs under one name are a heap, not an album.
    private static let albumLimit: Int = 1000
    /// How many songs are looked at in one transaction.
    private static let batchSize: Int = 500

    let readers: DatabaseReaders

    func member(_ id: SongID) throws -> Programme.Member? { try read { try $0.members([id]).first } }

    /// The programme of the first of these songs that needs measuring.
    /// During a scan an album may be only partly in the index, so other songs on it are no reason to measure it again.
    func firstNeedingWork(among songs: [SongID], duringScan: Bool) throws -> Choice {
        try read { tables in
            var passed: Set<SongID> = []
            for song in songs where !passed.contains(song) {
                let programme = try tables.programme(of: song)
                let needsWork = duringScan ? programme.hasUnknownSong : programme.needsMeasuring
                if needsWork { return (programme, passed) }
                passed.formUnion(programme.members.map(\.id) + [song])
            }
            return (nil, passed)
        }
    }

    /// All that needs measuring, in the order in which it came into the library.
    func allWaiting() throws -> [Waiting] {
        var waiting: [Waiting] = []
        // The later songs of the albums that have been looked at.
        var seen: Set<SongID> = []
        var last: SongID? = .unknown
        while let start = last {
            last = try read { tables in
                let songs = try SongRepository(tables.index).listedIDs(after: start, limit: Self.batchSize)
                for song in songs where seen.remove(song) == nil {
                    let programme = try tables.programme(of: song)
                    seen.formUnion(programme.members.map(\.id).filter { $0 > song })
                    if programme.needsMeasuring {
                        waiting.append(Waiting(song: song, songCount: programme.members.count))
                    }
                }
                return songs.last
            }
        }
        return waiting
    }

    private func read<Result>(_ body: (Tables) throws -> Result) throws -> Result {
        try readers.readIndex { index in try readers.readUserData { try body(Tables(index: index, userData: $0)) } }
    }

    /// Both databases, each at one moment.
    private struct Tables {
        let index: Database
        let userData: Database

        /// It is empty for a song that has vanished.
        func programme(of song: SongID) throws -> Programme {
            let albums = AlbumRepository(index)
            let namesAlbum = try SongRepository(index).song(song)?.albumTags[.album] != nil
            let album = namesAlbum ? try albums.album(of: song) : nil
            let songs = try album.map { try albums.songs(of: $0, limit: albumLimit + 1) } ?? []
            let isAlbum = (1...albumLimit).contains(songs.count)
            return Programme(members: try members(isAlbum ? songs : [song]), isAlbum: isAlbum)
        }

        func members(_ ids: [SongID]) throws -> [Programme.Member] {
            try SongRepository(index).songs(ids).map { indexed in
                var content = StableHash()
                content.add(try IdentityRepository(userData).identity(indexed.id)?.signature.audioHash ?? 0)
                content.add(indexed.song.range.start.microseconds)
                content.add(indexed.song.range.end?.microseconds ?? 0)
                return Programme.Member(
                    id: indexed.id, song: indexed.song, stamp: indexed.stamp, content: content.value,
                    record: try LoudnessRepository(userData).record(of: indexed.id))
            }
        }
    }
}
