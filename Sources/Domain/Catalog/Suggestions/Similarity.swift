import DataFiles
import Model
import Platform
import Repositories

/// How much each song of the library is like a few models, by their tags and by what was heard around them.
struct Similarity {
    /// The points for sharing a value of each tag with a model.
    private static let pointsByTag: [(tag: Tag, points: Float)] = [
        (.genre, 4), (.artist, 2), (.albumArtist, 0.5), (.mood, 1.5), (.composer, 1), (.label, 0.5),
    ]
    /// The points for the same year, which fall to none over a number of years.
    private static let pointsForYear: Float = 1.5
    private static let yearsOfAnEra: Int = 12
    /// The points for the song that was most often heard near a model, and for that song's artist.
    private static let pointsForNeighbour: Float = 3
    private static let pointsForNeighboursArtist: Float = 1.5
    /// What is near: among how many of a model's plays, within how many seconds, and how many songs each time.
    private static let playsOfModel: Int = 50
    private static let secondsOfNearness: Int = 20 * 60
    private static let neighboursPerPlay: Int = 40
    /// The points that chance adds at most, so that one model does not always lead to the same song.
    private static let pointsByChance: Float = 2.5
    /// The points that a song loses for a dislike, which is the sticker `like` at 0.
    private static let pointsForDislike: Float = 8

    private let table: ColumnTable
    /// By row.
    private var points: [Float]

    init(to songs: [SongID], in snapshot: CatalogSnapshot) throws {
        table = try snapshot.columnTable()
        points = [Float](repeating: 0, count: table.rowCount)
        let models = table.rows(of: songs)
        let share = 1 / Float(max(1, models.count))
        for (tag, points) in Self.pointsByTag { try award(tag, sharedWith: models.map { ($0, points * share) }) }
        try awardYears(near: models, share: share)
        try awardNeighbours(of: models, in: snapshot)
    }

    /// For each of these rows, a key that is lower for a song that is more alike.
    func keys(of rows: [SongRow]) throws -> [UInt32] {
        let likes = try table.stickers(named: OpinionSticker.like)
        var generator = SeededGenerator()
        return rows.map { row in
            let isDisliked = likes.number(of: row) == 0 && likes.value(of: row) != nil
            let chance = Float.random(in: 0..<Self.pointsByChance, using: &generator)
            let total = points[Int(row)] + chance + (isDisliked ? 0 : Self.pointsForDislike)
            // The bits of a positive number have its order.
            return ~total.bitPattern
        }
    }

    /// Gives each song the points of the models with which it shares a value, up to `limit`.
    private mutating func award(
        _ tag: Tag, sharedWith models: [(row: SongRow, points: Float)], limit: Float = .infinity
    ) throws {
        let column = try table.column(tag)
        var pointsByRank = [Float](repeating: 0, count: column.values.count)
        for model in models { column.forEachRank(of: model.row) { pointsByRank[Int($0)] += model.points } }
        award(pointsByRank.map { min($0, limit) }, in: column)
    }

    private mutating func awardYears(near models: [SongRow], share: Float) throws {
        let dates = try table.column(.date)
        let years = (0..<dates.values.count).map { TagBound.year(of: dates.values[$0]) }
        for modelYear in models.compactMap({ years[Int(dates.firstRank(of: $0))] }) {
            let nearness = years.map { year in year.map { max(0, Self.yearsOfAnEra - abs($0 - modelYear)) } ?? 0 }
            award(nearness.map { Float($0) / Float(Self.yearsOfAnEra) * Self.pointsForYear * share }, in: dates)
        }
    }

    private mutating func awardNeighbours(of models: [SongRow], in snapshot: CatalogSnapshot) throws {
        let successors = try snapshot.records.successors()
        let heard = try snapshot.lookup.readers.readUserData { database in
            let plays = PlayRepository(database)
            let own = try HeirRepository(database).withPredecessors(Set(models.map(table.songID)))
            return try plays.plays(of: Array(own)).suffix(Self.playsOfModel).flatMap {
                try plays.songs(playedWithin: Self.secondsOfNearness, of: $0.play.time, limit: Self.neighboursPerPlay)
            }
        }
        var counts: [SongRow: Float] = [:]
        for row in table.rows(of: heard.map { successors[$0] ?? $0 }) where !models.contains(row) {
            counts[row, default: 0] += 1
        }
        guard let highest = counts.values.max() else { return }
        for (row, count) in counts { points[Int(row)] += Self.pointsForNeighbour * count / highest }
        let neighbours = counts.map { (row: $0, points: Self.pointsForNeighboursArtist * $1 / highest) }
        try award(.artist, sharedWith: neighbours, limit: Self.pointsForNeighboursArtist)
    }

    /// Gives each song the points of its best value. Having no value earns none.
    private mutating func award(_ pointsByRank: [Float], in column: TagColumn) {
        guard pointsByRank.dropFirst().contains(where: { $0 > 0 }) else { return }
        for row in points.indices {
            var best: Float = 0
            column.forEachRank(of: SongRow(row)) { if $0 > 0 { best = max(best, pointsByRank[Int($0)]) } }
            points[row] += best
        }
    }
}
