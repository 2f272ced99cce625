import Model
import Platform

extension CatalogSnapshot {
    /// The plays of the matching songs, newest first. Those of songs that have vanished are kept but not shown.
    public func history(matching filter: Filter, window: Range<Int>) throws -> [Play] {
        let shownAs = try presentSongs(among: select(filter, isOrdered: false).songIDs)
        var page: [Play] = []
        var position = 0
        for entry in try records.history().entries.reversed() {
            guard position < window.upperBound else { break }
            let heard = Int(entry.song.number)
            guard shownAs.indices.contains(heard), shownAs[heard] != .unknown else { continue }
            if position >= window.lowerBound { page.append(Play(song: shownAs[heard], time: Int(entry.time))) }
            position += 1
        }
        return page
    }

    /// By the number of a song's id: the one of these songs that it is, or that stands in for it.
    private func presentSongs(among songs: [SongID]) throws -> [SongID] {
        let successors = try records.successors()
        let highest = max(songs.max() ?? .unknown, successors.keys.max() ?? .unknown)
        var present = [SongID](repeating: .unknown, count: Int(highest.number) + 1)
        for song in songs { present[Int(song.number)] = song }
        for (missing, heir) in successors where heir <= highest {
            present[Int(missing.number)] = present[Int(heir.number)]
        }
        return present
    }
}
