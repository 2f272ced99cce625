import Model

extension Catalog {
    /// Searches a queue or a playlist.
    public func positions(matching query: SongQuery, in entries: [QueueEntry]) throws -> [Int] {
        try expect(rows: entries.count)
        try expectTests(of: query.filter)
        var (positions, found): ([Int], [Song]) = ([], [])
        for (position, entry) in entries.enumerated() {
            let song = try song(entry.reference)
            guard try query.filter.matches(song, priority: Int(entry.priority)) else { continue }
            positions.append(position)
            if query.order != nil { found.append(song) }
        }
        if let order = query.order, order.key == .priority {
            let sign = order.isDescending ? -1 : 1
            positions.sort { sign * Int(entries[$0].priority) < sign * Int(entries[$1].priority) }
        } else if let order = query.order {
            positions = try Selection(songs: found).sorted(by: order).map { positions[Int($0)] }
        }
        return Array(positions.within(query.window))
    }
}
