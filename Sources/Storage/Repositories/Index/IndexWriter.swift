import Model
import Platform
import SQLite
import Text

/// Whole folders' worth of changes, so that no query sees half an album.
public struct IndexChanges: Sendable {
    /// Each replaces what the index has at its path. Their ancestors must exist or be among `ancestors`.
    public var folders: [Folder] = []
    /// Added only if the index lacks them.
    public var ancestors: [Folder] = []
    /// Each has an id, and replaces whatever has that id or that URI.
    public var songs: [(indexed: IndexedSong, words: SongWords)] = []
    public var removedURIs: [URI] = []

    public init() {}

    public var isEmpty: Bool { folders.isEmpty && songs.isEmpty && removedURIs.isEmpty }
}

/// The only way in which the index changes: songs, tags, columns and full-text rows in one transaction.
public struct IndexWriter {
    private let database: Database
    private let (songs, folders, tags): (SongRepository, FolderRepository, TagRepository)
    private let (words, columns, metadata): (WordRepository, ColumnRepository, MetadataTable)

    public init(_ database: Database) {
        self.database = database
        (songs, folders, tags) = (SongRepository(database), FolderRepository(database), TagRepository(database))
        (words, columns, metadata) = (WordRepository(database), ColumnRepository(database), MetadataTable(database))
    }

    public func apply(_ changes: IndexChanges) throws {
        try database.writing {
            let removed = try removeSongs(replacedBy: changes)
            // FTS5 writes a new segment whenever a rowid is not above the one before.
            let added = changes.songs.sorted { $0.indexed.song.id ?? .unknown < $1.indexed.song.id ?? .unknown }
            for (indexed, _) in added { try songs.insert(indexed) }
            let listed = added.filter { !$0.indexed.isHidden }
            for (indexed, text) in listed { try words.insert(text, song: indexed.song.id ?? .unknown) }
            try updateTags(removed: removed, added: listed.map(\.indexed.song))
            for field in NumberField.allCases {
                try columns.update(
                    field, listed.map { ($0.indexed.song.id ?? .unknown, field.value(of: $0.indexed.song)) })
            }
            try updateFolders(changes, removed: removed)
            try metadata.set(.generation, to: (metadata.value(.generation) ?? 0) + 1)
            // Cantata reloads its library only when this grows.
            try metadata.set(.updated, to: max(Time.now, (metadata.value(.updated) ?? 0) + 1))
        }
    }

    /// After an upgrade of ICU, makes again all that depends on it, without reading any music.
    public func adoptCurrentFolding() throws {
        guard try metadata.value(.folding) != Folding.version else { return }
        try database.writing {
            try folders.remakeSortKeys()
            try tags.remakeTrigrams()
            try words.remake()
            try PathRepository(database).remakeWords()
            try metadata.set(.folding, to: Folding.version)
        }
    }

    /// Returns those that were listed, by id.
    private func removeSongs(replacedBy changes: IndexChanges) throws -> [Song] {
        var doomed: [SongID: IndexedSong] = [:]
        let highestID = try songs.highestID()
        guard highestID != .unknown else { return [] }
        for uri in changes.removedURIs + changes.songs.map(\.indexed.song.uri) {
            if let old = try songs.song(at: uri), let id = old.song.id { doomed[id] = old }
        }
        for id in changes.songs.compactMap(\.indexed.song.id) where id <= highestID && doomed[id] == nil {
            doomed[id] = try songs.song(id)
        }
        var listed: [Song] = []
        for (id, old) in doomed.sorted(by: { $0.key < $1.key }) {
            try songs.delete(id)
            guard !old.isHidden else { continue }
            try words.delete(SongWords(old.song.tags), song: id)
            listed.append(old.song)
        }
        return listed
    }

    private func updateTags(removed: [Song], added: [Song]) throws {
        let (old, new) = (valuesByTag(removed), valuesByTag(added))
        for tag in Tag.allCases {
            let (old, new) = (old[Int(tag.rawValue)], new[Int(tag.rawValue)])
            if old.isEmpty && new.isEmpty { continue }
            var keys: [Bytes: TagValueKey] = [:]
            for (song, value) in old {
                guard let key = try keys[value] ?? tags.key(of: value, tag: tag) else { continue }
                keys[value] = key
                try tags.unlink(key, from: song)
            }
            let perhapsUnused = keys.sorted { $0.value < $1.value }

            try findOrInsert(new.map(\.value), of: tag, into: &keys)
            var cells: [(song: SongID, number: Int32)] = new.map { ($0.song, keys[$0.value]?.number ?? 0) }
            // In key order, each insert lands beside the one before.
            for link in cells.map({ Int($0.number) << 32 | Int($0.song.number) }).sorted() {
                try tags.link(
                    TagValueKey(tag: tag, number: Int32(link >> 32)), to: SongID(Int32(truncatingIfNeeded: link)))
            }
            for (value, key) in perhapsUnused { try tags.deleteIfUnused(key, value: value) }

            if !old.isEmpty {
                cells += Set(old.map(\.song)).subtracting(new.map(\.song)).map { ($0, 0) }
                cells.sort { $0.song < $1.song }
            }
            try columns.update(tag, cells)
        }
    }

    /// In byte order, so that each page of the index is visited once.
    private func findOrInsert(_ values: [Bytes], of tag: Tag, into keys: inout [Bytes: TagValueKey]) throws {
        var highest = try tags.highestNumber(of: tag)
        for value in Set(values).sorted() where keys[value] == nil {
            let fresh = TagValueKey(tag: tag, number: highest + 1)
            let key = try tags.insert(value, tag: tag, as: fresh) ? fresh : tags.key(of: value, tag: tag) ?? fresh
            (keys[value], highest) = (key, max(highest, key.number))
        }
    }

    private func valuesByTag(_ songs: [Song]) -> [[(song: SongID, value: Bytes)]] {
        var values = [[(song: SongID, value: Bytes)]](repeating: [], count: Tag.allCases.count)
        for song in songs {
            for (tag, value) in song.tags { values[Int(tag.rawValue)].append((song.id ?? .unknown, value)) }
        }
        return values
    }

    private func updateFolders(_ changes: IndexChanges, removed: [Song]) throws {
        // A song can move to or from a folder that was read earlier or is read later, and must not be listed twice.
        var changed = changes.folders
        let replaced = Set(changed.map(\.uri))
        changed += try Set(removed.map(\.uri.parent)).subtracting(replaced).compactMap(folders.folder)
        let written = Dictionary(changes.songs.map { ($0.indexed.song.id, $0.indexed.song.uri) }) { _, last in last }
        for (index, folder) in changed.enumerated() {
            let kept = try folder.songs.filter { try (written[$0] ?? songs.uri(of: $0))?.parent == folder.uri }
            guard kept.count < folder.songs.count else { continue }
            changed[index].songs = kept
            if !folder.isCueSheet { changed[index].digest = Folder.incompleteDigest }
        }
        for folder in changed { try folders.save(folder) }
        for folder in changes.ancestors where try folders.ordering(of: folder.uri) == nil {
            try folders.save(folder)
            changed.append(folder)
        }
        for folder in changed where folder.songs.isEmpty { try folders.prune(folder.uri) }
    }
}
