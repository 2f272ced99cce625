import DataFiles
import Model
import Platform
import Repositories

extension CatalogSnapshot {
    /// Up to this many songs, their own plays are gathered. More are met soon enough in a walk through all plays.
    private static let songsWorthGathering: Int = 1000

    /// The plays of the matching songs, newest first. Those of songs that have vanished are kept but not shown.
    public func history(matching filter: Filter, window: Range<Int>) throws -> [Play] {
        let songs = try select(filter, isOrdered: false).songIDs
        guard let highest = songs.max(), !window.isEmpty else { return [] }
        var isSelected = [Bool](repeating: false, count: Int(highest.number) + 1)
        for song in songs { isSelected[Int(song.number)] = true }
        let successors = try records.successors()

        /// The play as one of a selected song, if it is that.
        func shown(_ play: Play) -> Play? {
            let song = successors.isEmpty ? play.song : successors[play.song] ?? play.song
            let isShown = isSelected.indices.contains(Int(song.number)) && isSelected[Int(song.number)]
            return isShown ? Play(song: song, time: play.time) : nil
        }

        return try lookup.readers.readUserData { database in
            let plays = PlayRepository(database)
            if songs.count <= Self.songsWorthGathering {
                let heard = try HeirRepository(database).withPredecessors(Set(songs))
                let own = heard.filter { shown(Play(song: $0, time: 0)) != nil }
                return try plays.plays(of: Array(own), limit: window.upperBound).within(window).compactMap(shown)
            }
            var page: [Play] = []
            var position = 0
            try plays.forEachPlay { play in
                guard let play = shown(play) else { return true }
                if position >= window.lowerBound { page.append(play) }
                position += 1
                return position < window.upperBound
            }
            return page
        }
    }
}
