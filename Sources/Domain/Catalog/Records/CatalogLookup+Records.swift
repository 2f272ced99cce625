import DataFiles
import Model
import Platform
import Repositories
import SQLite
import Text

/// What the server knows of single songs beside their files.
extension CatalogLookup {
    /// Whether the song passes the filter.
    func song(_ song: Song, passes filter: Filter, priority: Int = 0) throws -> Bool {
        try filter.matches(song, priority: priority, hasRecord: has)
    }

    /// The song's sticker, if it has it.
    func sticker(_ name: Bytes, of song: Song) throws -> Bytes? {
        guard let id = song.id else { return nil }
        return try readers.lookUpInUserData { try StickerRepository($0).value(of: name, on: .song(id)) }
    }

    /// The filter for an artist's songs. None passes if the id is unknown.
    func filter(forSongsOf artist: ArtistID) throws -> Filter {
        guard let name = try readers.lookUpInUserData({ try ArtistRepository($0).name(of: artist) }) else {
            return .any([])
        }
        return .any([.tag(.artist, TextPattern(equalTo: name)), .tag(.albumArtist, TextPattern(equalTo: name))])
    }

    /// The definition of each record, with which the columns must agree.
    private func has(_ song: Song, _ record: Filter.Record) throws -> Bool {
        switch record {
        case .sticker(let test): try test.passes(sticker(test.name, of: song))
        case .playedSince(let time): try wasPlayed(song, since: time)
        case .album(let id): try song.id.flatMap(AlbumRepository(database).album(of:)) == id
        case .artist(let id): try filter(forSongsOf: id).matches(song)
        }
    }

    private func wasPlayed(_ song: Song, since time: Int) throws -> Bool {
        guard let id = song.id else { return false }
        let earliest = max(time, 1)
        if try sticker(CountingSticker.lastPlayed, of: song)?.number ?? 0 >= Double(earliest) { return true }
        return try readers.lookUpInUserData { database in
            try HeirRepository(database).withPredecessors([id]).contains {
                try PlayRepository(database).lastPlay(of: $0) ?? 0 >= earliest
            }
        }
    }
}
