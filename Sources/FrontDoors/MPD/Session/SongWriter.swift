import Catalog
import Model
import Platform
import Services

/// How much a reply says of each song.
enum SongDetail { case uri, withoutFormat, full }

/// An entry of the queue, with the position that it had when the client asked.
struct QueueRow: Sendable {
    let position: Int
    let entry: QueueEntry
}

/// Writes songs of the library into a reply. Long lists go in batches, each read in a short transaction of its own,
/// so that nothing is held while the client does not read.
@Loop struct SongWriter {
    /// How many songs make a batch, which is about 300 KB of text.
    static let batchLength: Int = 1000

    let library: LibraryReader
    let reply: Reply
    let shownTags: TagSet

    func write(matching query: SongQuery, as detail: SongDetail = .full) async throws {
        let many = try await library.find(query) { [shownTags, lines = reply.buffer] few, lookup in
            try lines.songs(few[...], from: lookup, as: detail, showing: shownTags)
        }
        try await write(many, as: detail)
    }

    /// A song that a scan has removed since the query is left out.
    func write(_ ids: [SongID], as detail: SongDetail = .full) async throws {
        try await writeBatches(of: ids) { [shownTags] batch, lookup, lines in
            try lines.songs(batch, from: lookup, as: detail, showing: shownTags)
        }
    }

    func write(_ rows: [QueueRow]) async throws {
        try await writeBatches(of: rows) { [shownTags] batch, lookup, lines in
            try lines.queueRows(batch, from: lookup, showing: shownTags)
        }
    }

    /// For items that each name a song. `write` gets that song too, and may run on a worker.
    func write<Item: Sendable>(
        _ items: [Item], song reference: @escaping @Sendable (Item) -> SongReference,
        _ write: @escaping @Sendable (Item, Song, ReplyBuffer) -> Void
    ) async throws {
        try await writeBatches(of: items) { batch, lookup, lines in
            for item in batch { write(item, try lookup.song(reference(item)), lines) }
        }
    }

    private func writeBatches<Item: Sendable>(
        of items: [Item], _ write: @escaping @Sendable (ArraySlice<Item>, CatalogLookup, ReplyBuffer) throws -> Void
    ) async throws {
        for start in stride(from: 0, to: items.count, by: Self.batchLength) {
            let batch = items.within(start..<start + Self.batchLength)
            try await library.readSongs(count: batch.count) { [lines = reply.buffer] in try write(batch, $0, lines) }
            try await reply.flushIfFull()
        }
    }
}

extension ReplyBuffer {
    func song(_ song: Song, as detail: SongDetail = .full, showing shown: TagSet) {
        // Only a stream's URI can hold a password, so the library's need not be searched for one.
        let uri = (song.id == nil ? song.uri.shown : song.uri.bytes).array
        let tags = song.tags.packed.array
        self.song(uri: uri.span, tags: tags.span, attributes: song.attributes, as: detail, showing: shown)
    }

    func songs(_ ids: ArraySlice<SongID>, from lookup: CatalogLookup, as detail: SongDetail, showing shown: TagSet)
        throws
    {
        try lookup.withSongs(ids) { _, uri, tags, attributes in
            song(uri: uri, tags: tags, attributes: attributes, as: detail, showing: shown)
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
    fileprivate func queueRows(_ rows: ArraySlice<QueueRow>, from lookup: CatalogLookup, showing shown: TagSet) throws {
        var next = rows.startIndex
        func writeOthers(before end: Int) throws {
            for row in rows[next..<end] {
                song(try lookup.song(row.entry.reference).limited(to: row.entry.range), showing: shown)
                place(of: row)
            }
        }
        let plainIDs = rows.map { $0.entry.details == nil ? $0.entry.songID : .unknown }
        try lookup.withSongs(plainIDs[...]) { offset, uri, tags, attributes in
            let index = rows.startIndex + offset
            if index > next { try writeOthers(before: index) }
            song(uri: uri, tags: tags, attributes: attributes, showing: shown)
            place(of: rows[index])
            next = index + 1
        }
        try writeOthers(before: rows.endIndex)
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
