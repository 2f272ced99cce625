import Model
import Platform

/// Chooses the music that goes on. Songs that were not lately queued or played come first, and then the oldest.
extension CatalogSnapshot {
    /// For how many seconds a play in the history counts as recent.
    private static let recentSeconds: Int = 24 * 3600
    /// How many audiobooks and podcasts in a row are passed over before one is taken after all.
    private static let spokenLimit: Int = 1000

    /// Empty only if the filter matches nothing.
    public func suggestions(for request: SuggestionRequest) throws -> [SongID] {
        let table = try columnTable()
        let candidates = Selection(
            table: table, rows: table.rows(of: try findKept(SongQuery(filter: request.autoplay.filter.filter))))
        guard !candidates.rows.isEmpty else { return [] }
        let successors = try records.successors()
        let recency = try recency(of: request.recent.map { successors[$0] ?? $0 }, rowCount: table.rowCount)
        // A filter may ask for books, but nobody expects a chapter among the music.
        let avoidsSpoken = request.autoplay.filter == .everything

        if request.autoplay.mode == .albums {
            let map = try table.albumMap()
            let openers = albumOpeners(among: candidates.rows, recency: recency, map: map)
            guard let opener = try first(1, of: openers, avoidingSpoken: avoidsSpoken).first else { return [] }
            let album = map[opener].album
            guard album != .unknown else { return [opener] }
            return candidates.songIDs.filter { map[$0].album == album }.sorted { map[$0].place < map[$1].place }
        }

        let models = request.models.map { successors[$0] ?? $0 }
        let keys =
            request.autoplay.mode == .similar
            ? try Similarity(to: models, in: self).keys(of: candidates.rows)
            : try candidates.keys(for: SortOrder(key: .random(seed: .random(in: .min ... .max)), isDescending: false))
        let best = Selection(table: table, rows: candidates.sorted(keys: keys)).sorted { recency[Int($0)] }
        return try first(request.count, of: best, avoidingSpoken: avoidsSpoken)
    }

    /// By row: zero for a song that is not recent, and higher for a later one.
    private func recency(of recent: [SongID], rowCount: Int) throws -> [UInt32] {
        let lastPlays = try records.lastPlays()
        let start = Time.now - Self.recentSeconds
        var recency = (0..<rowCount).map {
            UInt32((lastPlays[SongID(Int32($0))] - start).clamped(to: 0...Self.recentSeconds))
        }
        for (index, song) in recent.enumerated() where recency.indices.contains(Int(song.number)) {
            recency[Int(song.number)] = UInt32(clamping: Self.recentSeconds + 1 + index)
        }
        return recency
    }

    /// One song of each album, in the order in which the albums should be taken.
    private func albumOpeners(among rows: [SongRow], recency: [UInt32], map: AlbumMap) -> [SongRow] {
        var albums = [KeyedRow?](repeating: nil, count: Int(map.highestAlbum.number) + 1)
        for row in rows {
            let index = Int(map[SongID(row)].album.number)
            albums[index] = KeyedRow(
                key: max(recency[Int(row)], albums[index]?.key ?? 0), row: albums[index]?.row ?? row)
        }
        var shuffled = albums.compactMap(\.self).shuffled()
        shuffled.sortByKey()
        return shuffled.map(\.row)
    }

    private func first(_ count: Int, of rows: [SongRow], avoidingSpoken: Bool) throws -> [SongID] {
        var music: [SongID] = []
        for row in rows.prefix(avoidingSpoken ? Self.spokenLimit : 0) where music.count < count {
            if try lookup.presentSong(SongID(row))?.isSpoken == false { music.append(SongID(row)) }
        }
        return music.isEmpty ? rows.prefix(count).map { SongID($0) } : music
    }
}
