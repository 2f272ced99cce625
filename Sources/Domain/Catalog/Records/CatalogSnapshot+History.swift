import DataFiles
import Model
import Platform
import Repositories

extension CatalogSnapshot {
    /// The plays of the matching songs, newest first. Each shows as a play of the song that now stands in for the one
    /// that was heard. Those of songs that have vanished are kept but not shown.
    public func history(matching filter: Filter, window: Range<Int>) throws -> [Play] {
        let selection = try select(filter, isOrdered: false)
        let successors = try records.successors()
        if selection.rows.count <= Catalog.fewRows {
            return try Array(history(ofFew: Set(selection.songIDs), successors: successors).within(window))
        }
        let table = try columnTable()
        let shown = filter.conjuncts.isEmpty ? try table.listedRows() : RowSet(selection.rows, rowCount: table.rowCount)
        var page: [Play] = []
        var position = 0
        for entry in try records.history().entries.reversed() {
            guard position < window.upperBound else { break }
            let song = shown.contains(entry.song.number) ? entry.song : successors[entry.song]
            guard let song, shown.contains(song.number) else { continue }
            if position >= window.lowerBound { page.append(Play(song: song, time: Int(entry.time))) }
            position += 1
        }
        return page
    }

    private func history(ofFew songs: Set<SongID>, successors: [SongID: SongID]) throws -> [Play] {
        let heard = songs.union(successors.filter { songs.contains($1) }.keys)
        let plays = try lookup.readers.readUserData { try PlayRepository($0).plays(of: Array(heard)) }
        return plays.reversed().map { play, _ in
            songs.contains(play.song) ? play : Play(song: successors[play.song] ?? play.song, time: play.time)
        }
    }
}
