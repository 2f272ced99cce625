import Model
import Platform
import SQLite
import Text

/// The only way in which the library's songs and folders change. One transaction keeps all of their tables in step.
public struct IndexWriter {
    private let database: Database

    private var songs: SongRepository { SongRepository(database) }
    private var folders: FolderRepository { FolderRepository(database) }
    private var words: WordRepository { WordRepository(database) }
    private var metadata: MetadataTable { MetadataTable(database) }

    public init(_ database: Database) { self.database = database }

    /// `load` is the one that the changes are a part of, if any. It ends at the first change that replaces a song.
    public func apply(_ changes: IndexChanges, as load: BulkLoad? = nil) throws {
        try adoptCurrentWords()
        try database.writing {
            let replaced = try storedSongs(replacedBy: changes)
            let isLoading = try load != nil && replaced.isEmpty && !TagLookups(database).areComplete()
            if !isLoading { try TagLookups(database).build() }
            let removed = try remove(replaced)
            let added = try insertSongs(changes.songs)
            try TagWriter(database, load: isLoading ? load : nil).update(removed: removed, added: added)
            for field in NumberField.allCases { try ColumnRepository(database).update(field, of: added) }
            try updateFolders(changes, removed: removed)
            try AlbumRepository(database).noteUngrouped(removed: removed, added: added)
            try recordCommit()
        }
    }

    public func apply(_ changes: AlbumChanges) throws {
        try database.writing {
            try AlbumRepository(database).apply(changes)
            try advanceGeneration()
        }
    }

    /// Whether `adoptCurrentWords` or `completeLookups` has work to do. A connection that only reads may ask.
    public func hasUnfinishedTables() throws -> Bool {
        try metadata.value(.words) != Folding.version || !TagLookups(database).areComplete()
    }

    /// Builds the `TagLookups` if a `BulkLoad` or an upgrade has left the index without them.
    public func completeLookups() throws {
        guard try !TagLookups(database).areComplete() else { return }
        try adoptCurrentWords()
        try database.writing { try TagLookups(database).build() }
    }

    /// After an upgrade of ICU, sorts the folders again. No query may come before this.
    public func adoptCurrentOrder() throws {
        guard try metadata.value(.folding) != Folding.version else { return }
        try database.writing {
            try folders.remakeSortKeys()
            try metadata.set(.folding, to: Folding.version)
        }
    }

    /// After an upgrade of ICU or of their format, fills the full-text tables again, without reading any music.
    /// Queries may run meanwhile, but no other change to those tables may come before this. Returns whether it did.
    @discardableResult
    public func adoptCurrentWords() throws -> Bool {
        guard try metadata.value(.words) != Folding.version else { return false }
        try database.writing {
            try TagRepository(database).remakeTrigrams()
            try words.remake()
            try PathRepository(database).remakeWords()
            try metadata.set(.words, to: Folding.version)
        }
        return true
    }

    /// If files are now read in another way than when they were indexed, has the next scan read them all again.
    public func adopt(reading: Int) throws {
        guard try metadata.value(.reading) != reading else { return }
        try database.writing {
            try folders.markAllStale()
            try ScanRepository(database).markAllStale()
            try metadata.set(.reading, to: reading)
        }
    }

    private func recordCommit() throws {
        try advanceGeneration()
        try metadata.set(.updated, to: Time.now)
    }

    private func advanceGeneration() throws {
        let lastGeneration = try metadata.value(.generation) ?? 0
        try metadata.set(.generation, to: lastGeneration + 1)
    }

    // MARK: Songs

    /// Returns those that were listed, in the order of their ids.
    private func remove(_ replaced: [IndexedSong]) throws -> [IndexedSong] {
        var listed: [IndexedSong] = []
        for old in replaced.sorted(by: { $0.id < $1.id }) {
            try songs.delete(old.id)
            guard !old.isHidden else { continue }
            try words.delete(SongWords(old.song.tags), song: old.id)
            listed.append(old)
        }
        return listed
    }

    /// The songs of the index that have a URI or an id that the changes name.
    private func storedSongs(replacedBy changes: IndexChanges) throws -> [IndexedSong] {
        let highestID = try songs.highestID()
        guard highestID != .unknown else { return [] }
        var found: [SongID: IndexedSong] = [:]
        for uri in changes.removedURIs + changes.songs.map({ $0.indexed.uri }) {
            if let old = try songs.song(at: uri) { found[old.id] = old }
        }
        for id in changes.songs.map(\.indexed.id) where id <= highestID && found[id] == nil {
            found[id] = try songs.song(id)
        }
        return Array(found.values)
    }

    /// Returns those that are listed, in the order of their ids.
    private func insertSongs(_ entries: [IndexChanges.Entry]) throws -> [IndexedSong] {
        // FTS5 writes a new segment whenever a rowid is not above the one before.
        let ids = entries.map(\.indexed.id)
        let order = ids.indices.sorted { ids[$0] < ids[$1] }
        for index in order { try songs.insert(entries[index].indexed) }
        let listed = order.filter { !entries[$0].indexed.isHidden }
        for index in listed { try words.insert(entries[index].words, song: ids[index]) }
        return listed.map { entries[$0].indexed }
    }

    // MARK: Folders

    private func updateFolders(_ changes: IndexChanges, removed: [IndexedSong]) throws {
        let otherParents = Set(removed.map(\.uri.parent)).subtracting(changes.folders.map(\.uri))
        let affected = try changes.folders + otherParents.compactMap(folders.folder)
        let newURIs = Dictionary(changes.songs.map { ($0.indexed.id, $0.indexed.uri) }) { _, last in last }
        var saved = try affected.map { try withoutDepartedSongs($0, newURIs: newURIs) }
        for folder in saved { try folders.save(folder) }
        for ancestor in changes.ancestors where try folders.ordering(of: ancestor.uri) == nil {
            try folders.save(ancestor)
            saved.append(ancestor)
        }
        for folder in saved where folder.songs.isEmpty { try folders.prune(folder.uri) }
    }

    /// The folder without the songs that are now elsewhere or gone. If it loses any, the next update reads it again.
    /// A song can move to or from a folder that was read earlier or is read later, and must not be listed twice.
    private func withoutDepartedSongs(_ folder: Folder, newURIs: [SongID: URI]) throws -> Folder {
        let remaining = try folder.songs.filter { id in
            let uri = try newURIs[id] ?? songs.uri(of: id)
            return uri?.parent == folder.uri
        }
        guard remaining.count < folder.songs.count else { return folder }
        var folder = folder
        folder.songs = remaining
        if !folder.isCueSheet, !folder.isStale { folder.digest = Folder.incompleteDigest }
        return folder
    }
}
