import DataFiles
import Model
import Platform
import Repositories

/// Reads stars, ratings and plays out of the stickers.
/// Those of an album, an artist or a folder are on the filter that names it.
final class MarkReader {
    private let readers: DatabaseReaders
    private let likes: StickerColumn
    private let ratings: StickerColumn
    private let playCounts: StickerColumn
    private let lastPlayed: StickerColumn
    private let history: SongTimes
    /// By the filters' expressions.
    private let likesOfFilters: [Bytes: (value: Bytes, changed: Int)]
    private let ratingsOfFilters: [Bytes: (value: Bytes, changed: Int)]

    init(of snapshot: CatalogSnapshot, withFilters: Bool) throws {
        readers = snapshot.lookup.readers
        likes = try snapshot.records.stickers(named: OpinionSticker.like)
        ratings = try snapshot.records.stickers(named: OpinionSticker.rating)
        playCounts = try snapshot.records.stickers(named: CountingSticker.playCount)
        lastPlayed = try snapshot.records.stickers(named: CountingSticker.lastPlayed)
        history = try snapshot.records.lastPlays()
        guard withFilters else {
            (likesOfFilters, ratingsOfFilters) = ([:], [:])
            return
        }
        (likesOfFilters, ratingsOfFilters) = try readers.readUserData { database in
            let stickers = StickerRepository(database)
            return (try stickers.onFilters(OpinionSticker.like), try stickers.onFilters(OpinionSticker.rating))
        }
    }

    func isStarred(_ song: SongRow) -> Bool { likes.number(of: song) == Double(OpinionSticker.liked) }

    /// A star of unknown age counts as being as old as the song.
    func marks(ofSong song: SongRow, added: Int) throws -> UserMarks {
        var marks = UserMarks(stars: Self.stars(for: ratings.number(of: song)))
        addPlays(of: song, to: &marks)
        guard isStarred(song) else { return marks }
        marks.starred = try readers.lookUpInUserData { database in
            try StickerRepository(database).timeOfChange(of: OpinionSticker.like, on: .song(SongID(song))) ?? added
        }
        return marks
    }

    func marks(of album: AlbumShelf.Album) -> UserMarks {
        var marks = marks(on: .record(.album(album.id)))
        for song in album.songs { addPlays(of: song, to: &marks) }
        return marks
    }

    func marks(on filter: Filter) -> UserMarks {
        guard !likesOfFilters.isEmpty || !ratingsOfFilters.isEmpty else { return UserMarks() }
        let expression = filter.expression
        let like = likesOfFilters[expression]
        return UserMarks(
            starred: like?.value.number == Double(OpinionSticker.liked) ? like?.changed : nil,
            stars: ratingsOfFilters[expression]?.value.number.flatMap(Self.stars))
    }

    /// An album's own rating, or else the mean of those that its songs have.
    func rating(of album: AlbumShelf.Album) -> Double? {
        if let stars = marks(on: .record(.album(album.id))).stars {
            return Double(stars * OpinionSticker.ratingPerStar)
        }
        let ofSongs = album.songs.map(ratings.number).filter { $0 > 0 }
        return ofSongs.isEmpty ? nil : ofSongs.reduce(0, +) / Double(ofSongs.count)
    }

    private func addPlays(of song: SongRow, to marks: inout UserMarks) {
        marks.playCount += Int(saturating: playCounts.number(of: song)).clamped(to: 0...Int(Int32.max))
        let time = max(Int(saturating: lastPlayed.number(of: song)), history[SongID(song)])
        if time > marks.lastPlayed ?? 0 { marks.lastPlayed = time }
    }

    /// Half a star counts as a whole one.
    private static func stars(for rating: Double) -> Int? {
        guard rating > 0 else { return nil }
        return Int(saturating: (rating / Double(OpinionSticker.ratingPerStar)).rounded(.up)).clamped(
            to: OpinionSticker.stars)
    }
}
