import Model
import Platform
import SQLite

/// The part of a commit that keeps the tag values, their links to songs and the tag columns in step with the songs.
struct TagWriter {
    /// One value of a tag in one song.
    private struct Occurrence {
        let song: SongID
        let value: Bytes
    }

    private let tags: TagRepository
    private let columns: ColumnRepository

    init(_ database: Database) {
        tags = TagRepository(database)
        columns = ColumnRepository(database)
    }

    /// Both lists are in the order of their ids. A song that has changed is in both.
    func update(removed: [IndexedSong], added: [IndexedSong]) throws {
        let removedByTag = occurrencesByTag(in: removed)
        let addedByTag = occurrencesByTag(in: added)
        for tag in Tag.allCases {
            try update(tag, old: removedByTag[Int(tag.rawValue)], new: addedByTag[Int(tag.rawValue)])
        }
    }

    private func occurrencesByTag(in songs: [IndexedSong]) -> [[Occurrence]] {
        var occurrences = [[Occurrence]](repeating: [], count: Tag.allCases.count)
        for indexed in songs {
            for (tag, value) in indexed.song.tags {
                occurrences[Int(tag.rawValue)].append(Occurrence(song: indexed.id, value: value))
            }
        }
        return occurrences
    }

    private func update(_ tag: Tag, old: [Occurrence], new: [Occurrence]) throws {
        if old.isEmpty && new.isEmpty { return }
        var keys = try unlink(old, of: tag)
        let perhapsUnused = keys.sorted { $0.value < $1.value }

        try findOrInsert(new.map(\.value), of: tag, into: &keys)
        var cells = new.map { ColumnRepository.TagCell(song: $0.song, valueNumber: keys[$0.value]?.number ?? 0) }
        try link(cells, of: tag)
        for (value, key) in perhapsUnused { try tags.deleteIfUnused(key, value: value) }

        if !old.isEmpty {
            let songsThatLostTheTag = Set(old.map(\.song)).subtracting(new.map(\.song))
            cells += songsThatLostTheTag.map { ColumnRepository.TagCell(song: $0, valueNumber: 0) }
            cells.sort { $0.song < $1.song }
        }
        try columns.update(tag, with: cells)
    }

    /// Takes the values from their songs, and returns their keys.
    private func unlink(_ occurrences: [Occurrence], of tag: Tag) throws -> [Bytes: TagValueKey] {
        var keys: [Bytes: TagValueKey] = [:]
        for occurrence in occurrences {
            guard let key = try keys[occurrence.value] ?? tags.key(of: occurrence.value, tag: tag) else { continue }
            keys[occurrence.value] = key
            try tags.unlink(key, from: occurrence.song)
        }
        return keys
    }

    /// Adds the key of each value to `keys`. It goes in byte order, so that each page of the index is visited once.
    private func findOrInsert(_ values: [Bytes], of tag: Tag, into keys: inout [Bytes: TagValueKey]) throws {
        var highestNumber = try tags.highestNumber(of: tag)
        for value in Set(values).sorted() where keys[value] == nil {
            let nextKey = TagValueKey(tag: tag, number: highestNumber + 1)
            let isNew = try tags.insert(value, tag: tag, as: nextKey)
            let key = try isNew ? nextKey : tags.key(of: value, tag: tag) ?? nextKey
            keys[value] = key
            highestNumber = max(highestNumber, key.number)
        }
    }

    /// Gives the values to their songs. It goes in the table's order, so that each insert lands beside the one before.
    private func link(_ cells: [ColumnRepository.TagCell], of tag: Tag) throws {
        // With the value in the high half and the song in the low half, the links sort as plain integers.
        let links = cells.map { Int($0.valueNumber) << 32 | Int($0.song.number) }
        for link in links.sorted() {
            let key = TagValueKey(tag: tag, number: Int32(link >> 32))
            try tags.link(key, to: SongID(Int32(truncatingIfNeeded: link)))
        }
    }
}
