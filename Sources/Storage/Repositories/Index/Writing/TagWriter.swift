import Model
import Platform
import SQLite

/// The part of a commit that keeps the tag values, their lookups and the tag columns in step with the songs.
struct TagWriter {
    private typealias Cell = ColumnRepository.TagCell

    /// One value of a tag in one song.
    private struct Occurrence {
        let song: SongID
        /// An index into `TagValues.packedTags`.
        let songIndex: Int
        /// Where the value lies in them.
        let range: Range<Int>
    }

    /// All tag values of some songs, which stay in their packed form.
    private struct TagValues {
        let packedTags: [[UInt8]]
        /// By the tag's raw value, and then in the songs' order.
        private(set) var occurrences: [[Occurrence]] = Tag.allCases.map { _ in [] }

        init(of songs: [IndexedSong]) {
            packedTags = songs.map { $0.song.tags.packed.array }
            for (index, packed) in packedTags.enumerated() {
                let song = songs[index].id
                Tags.walk(packed.span) { raw, range in
                    guard raw < occurrences.count else { return }
                    occurrences[Int(raw)].append(Occurrence(song: song, songIndex: index, range: range))
                }
            }
        }
    }

    private let tags: TagRepository
    private let lookups: TagLookups
    private let columns: ColumnRepository
    private let load: BulkLoad?

    /// Without a `load`, the lookups must be complete. With one, no song may be removed.
    init(_ database: Database, load: BulkLoad?) {
        tags = TagRepository(database)
        lookups = TagLookups(database)
        columns = ColumnRepository(database)
        self.load = load
    }

    /// Both lists are in the order of their ids. A song that has changed is in both.
    func update(removed: [IndexedSong], added: [IndexedSong]) throws {
        let oldValues = TagValues(of: removed)
        let newValues = TagValues(of: added)
        for tag in Tag.allCases {
            let old = try cells(of: tag, among: oldValues)
            let new = try cells(of: tag, among: newValues)
            if load == nil { try updateLookups(of: tag, old: old, new: new) }
            try columns.update(tag, with: old.isEmpty ? new : Self.cells(replacing: old, with: new))
        }
    }

    /// The number of each of the tag's values. Those that the index lacks are added to it.
    private func cells(of tag: Tag, among values: TagValues) throws -> [Cell] {
        let occurrences = values.occurrences[Int(tag.rawValue)]
        guard !occurrences.isEmpty else { return [] }
        var highestNumber = try tags.highestNumber(of: tag)
        // An album's songs mostly agree.
        var previous: (value: Bytes, number: Int32) = (Bytes(), 0)
        return try occurrences.map { occurrence in
            let packed = values.packedTags[occurrence.songIndex]
            let value = packed.span.extracting(occurrence.range)
            if !previous.value.equals(value) {
                previous.value = Bytes(value)
                previous.number = try number(of: previous.value, tag: tag, highest: &highestNumber)
            }
            return Cell(song: occurrence.song, valueNumber: previous.number)
        }
    }

    private func number(of value: Bytes, tag: Tag, highest: inout Int32) throws -> Int32 {
        let array = value.array
        let known =
            if let load { load.number(of: array.span, tag: tag) } else { try tags.key(of: value, tag: tag)?.number }
        if let known { return known }
        highest += 1
        try tags.insert(value, as: TagValueKey(tag: tag, number: highest))
        load?.note(array.span, of: tag, as: highest)
        return highest
    }

    /// Also deletes the values that no song has any more.
    private func updateLookups(of tag: Tag, old: [Cell], new: [Cell]) throws {
        var songs: [Int32: (old: Set<SongID>, new: Set<SongID>)] = [:]
        for cell in old { songs[cell.valueNumber, default: ([], [])].old.insert(cell.song) }
        for cell in new { songs[cell.valueNumber, default: ([], [])].new.insert(cell.song) }
        for (number, (old, new)) in songs.sorted(by: { $0.key < $1.key }) where old != new {
            let key = TagValueKey(tag: tag, number: number)
            let isUsed = try lookups.change(key, removing: old, adding: new)
            if !isUsed { try tags.delete(key) }
        }
    }

    /// The new cells, and an empty one for each song that has lost the tag.
    private static func cells(replacing old: [Cell], with new: [Cell]) -> [Cell] {
        let songsThatLostTheTag = Set(old.map(\.song)).subtracting(new.map(\.song))
        return (new + songsThatLostTheTag.map { Cell(song: $0, valueNumber: 0) }).sorted { $0.song < $1.song }
    }
}
