import Catalog
import Model
import Platform
import Services

/// How much a reply says of each song.
enum SongDetail { case uri, withoutFormat, full }

/// Writes songs of the library into a reply. Long lists go in batches, each read in a short transaction of its own,
/// so that nothing is held while the client does not read.
@Loop struct SongWriter {
    /// The most songs of a batch. It ends sooner if they fill the buffer.
    static let batchLength: Int = 1000

    let library: LibraryReader
    let reply: Reply
    let shownTags: TagSet

    func write(matching query: SongQuery, as detail: SongDetail = .full) async throws {
        let rest = try await library.find(query) { [shownTags, lines = reply.buffer] few, lookup in
            try lines.songs(few[...], from: lookup, as: detail, showing: shownTags)
        }
        try await write(rest, as: detail)
    }

    /// A song that a scan has removed since the query is left out.
    func write(_ ids: [SongID], as detail: SongDetail = .full) async throws {
        try await writeBatches(of: ids) { [shownTags] batch, lookup, lines in
            try lines.songs(batch[...], from: lookup, as: detail, showing: shownTags)
        }
    }

    func write(_ rows: QueueRows<some Sequence<Int>>) async throws {
        try await writeBatches(of: rows) { [shownTags] batch, lookup, lines in
            try lines.queueRows(batch, from: lookup, showing: shownTags)
        }
    }

    /// For items that each name a song. `write` gets that song too, and may run on a worker.
    func write<Item: Sendable>(
        _ items: some Sequence<Item>, song reference: @escaping @Sendable (Item) -> SongReference,
        _ write: @escaping @Sendable (Item, Song, ReplyBuffer) -> Void
    ) async throws {
        try await writeBatches(of: items) { batch, lookup, lines in
            try lines.asManyAsFit(of: batch.count) {
                for (index, item) in batch.enumerated() {
                    try lines.checkRoom(afterSongs: index)
                    write(item, try lookup.song(reference(item)), lines)
                }
            }
        }
    }

    /// `write` returns how many of a batch it has written.
    private func writeBatches<Item: Sendable>(
        of items: some Sequence<Item>, _ write: @escaping @Sendable ([Item], CatalogLookup, ReplyBuffer) throws -> Int
    ) async throws {
        var iterator = items.makeIterator()
        var batch: [Item] = []
        while true {
            while batch.count < Self.batchLength, let item = iterator.next() { batch.append(item) }
            guard !batch.isEmpty else { return }
            let count = try await library.readSongs(count: batch.count) { [batch, lines = reply.buffer] in
                try write(batch, $0, lines)
            }
            batch.removeFirst(count)
            try await reply.flushIfFull()
        }
    }
}

/// Ends a batch early.
private struct BatchIsFull: Error {
    let songCount: Int
}

extension ReplyBuffer {
    /// With the song that passes it, a batch still fits a buffer of 256 KiB.
    private static let batchSize: Int = 240 << 10

    var isBatchFull: Bool { output.count >= Self.batchSize }

    func song(_ song: Song, as detail: SongDetail = .full, showing shown: TagSet) {
        // Only a stream's URI can hold a password, so the library's need not be searched for one.
        let uri = (song.id == nil ? song.uri.shown : song.uri.bytes).array
        let tags = song.tags.packed.array
        self.song(uri: uri.span, tags: tags.span, attributes: song.attributes, as: detail, showing: shown)
    }

    /// Returns how many of the songs it has got through before the batch was full, which is at least one.
    func songs(_ ids: ArraySlice<SongID>, from lookup: CatalogLookup, as detail: SongDetail, showing shown: TagSet)
        throws -> Int
    {
        try asManyAsFit(of: ids.count) {
            try lookup.withSongs(ids) { index, uri, tags, attributes in
                try checkRoom(afterSongs: index - ids.startIndex)
                song(uri: uri, tags: tags, attributes: attributes, as: detail, showing: shown)
            }
        }
    }

    /// The lines that follow a song in the queue.
    func place(of row: QueueRow) {
        line("Pos", row.position)
        line("Id", row.entry.id)
        if row.entry.priority > 0 { line("Prio", Int(row.entry.priority)) }
    }

    func directory(_ folder: Folder, withTime: Bool) {
        line("directory", verbatim: folder.uri.bytes)
        if withTime { line("Last-Modified", time: folder.modified) }
    }

    func playlists(of folder: Folder, withTimes: Bool) {
        for playlist in folder.playlists {
            line("playlist", folder.uri / playlist.name)
            if withTimes { line("Last-Modified", time: playlist.modified) }
        }
    }

    func count(_ count: SongCount) {
        line("songs", count.songs)
        line("playtime", count.duration.wholeSeconds)
    }

    /// Plain songs of the library are written without copying. The others, in between, are read one by one:
    /// streams, entries with a range, and songs that the index lacks just now.
    fileprivate func queueRows(_ rows: [QueueRow], from lookup: CatalogLookup, showing shown: TagSet) throws -> Int {
        var next = 0
        func writeOthers(before end: Int) throws {
            for index in next..<end {
                try checkRoom(afterSongs: index)
                let entry = rows[index].entry
                song(try lookup.song(entry.reference).limited(to: entry.range), showing: shown)
                place(of: rows[index])
            }
        }
        let plainIDs = rows.map { $0.entry.details == nil ? $0.entry.songID : .unknown }
        return try asManyAsFit(of: rows.count) {
            try lookup.withSongs(plainIDs[...]) { index, uri, tags, attributes in
                if index > next { try writeOthers(before: index) }
                try checkRoom(afterSongs: index)
                song(uri: uri, tags: tags, attributes: attributes, showing: shown)
                place(of: rows[index])
                next = index + 1
            }
            try writeOthers(before: rows.count)
        }
    }

    /// Returns how many of `count` songs `write` has got through before `checkRoom` stopped it.
    fileprivate func asManyAsFit(of count: Int, _ write: () throws -> Void) throws -> Int {
        do { try write() } catch let full as BatchIsFull { return full.songCount }
        return count
    }

    @inline(__always) fileprivate func checkRoom(afterSongs count: Int) throws {
        if isBatchFull && count > 0 { throw BatchIsFull(songCount: count) }
    }

    @inline(__always) private func song(
        uri: Span<UInt8>, tags: Span<UInt8>, attributes: SongAttributes, as detail: SongDetail, showing shown: TagSet
    ) {
        guard detail != .uri else { return file(uri) }
        var attributes = attributes
        if detail == .withoutFormat { attributes.format = nil }
        song(uri: uri, tags: tags, attributes: attributes, showing: shown)
    }
}
