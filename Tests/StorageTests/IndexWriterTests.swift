import Model
import Platform
import Repositories
import SQLite
import Testing

struct IndexWriterTests {
    @Test func aFolderThatWasReadBeforeItsSongMovedDoesNotListItAgain() throws {
        let database = try IndexSchema.open(":memory:")
        func commit(folder uri: URI, writesSong: Bool) throws {
            var folder = Folder(uri: uri, modified: 0)
            folder.songs = [SongID(1)]
            var changes = IndexChanges()
            changes.folders = [folder]
            let indexed = IndexedSong(id: SongID(1), song: Song(uri: uri / "song.flac"), stamp: 0)
            if writesSong { changes.songs = [IndexChanges.Entry(indexed, words: SongWords(indexed.song.tags))] }
            try IndexWriter(database).apply(changes)
        }
        try commit(folder: "old", writesSong: true)
        try commit(folder: "new", writesSong: true)
        try commit(folder: "old", writesSong: false)
        #expect(try FolderRepository(database).songs(below: "") == [SongID(1)])
        #expect(try FolderRepository(database).folder(at: "new")?.songs == [SongID(1)])
    }

    @Test func aValueThatWasTooCommonToListGoesWithItsLastSong() throws {
        let database = try IndexSchema.open(":memory:")
        let count = Int32(TagLookups.listLimit) + 1
        try add(1...count, to: database)
        let key = try #require(try TagRepository(database).key(of: "Jazz", tag: .genre))
        for numbers in [1...count - 1, count...count] {
            #expect(try TagLookups(database).songs(with: key) == nil)
            var changes = IndexChanges()
            changes.removedURIs = numbers.map { "\($0).flac" }
            try IndexWriter(database).apply(changes)
        }
        #expect(try TagRepository(database).valueCount(of: .genre) == 0)
    }

    @Test func aLoadThatWasCutShortGoesOnWithTheValuesThatItHad() throws {
        let database = try IndexSchema.open(":memory:")
        try add(1...3, to: database, as: BulkLoad(of: 5, into: database))
        try add(4...5, to: database, as: BulkLoad(of: 2, into: database))
        #expect(try !TagLookups(database).areComplete())
        try IndexWriter(database).completeLookups()
        let key = try #require(try TagRepository(database).key(of: "Jazz", tag: .genre))
        #expect(try TagLookups(database).songs(with: key) == (1...5).map { SongID($0) })
        #expect(try BulkLoad(of: 5, into: database) == nil)
    }

    @Test func aLoadEndsWhenASongIsReplaced() throws {
        let database = try IndexSchema.open(":memory:")
        let load = try BulkLoad(of: 3, into: database)
        for numbers: ClosedRange<Int32> in [1...2, 2...2, 3...3] { try add(numbers, to: database, as: load) }
        #expect(try TagLookups(database).areComplete())
        let key = try #require(try TagRepository(database).key(of: "Jazz", tag: .genre))
        #expect(try TagLookups(database).songs(with: key) == (1...3).map { SongID($0) })
    }

    /// Each song has the genre twice.
    private func add(_ numbers: ClosedRange<Int32>, to database: Database, as load: BulkLoad? = nil) throws {
        var changes = IndexChanges()
        changes.songs = numbers.map { number in
            let song = Song(uri: "\(number).flac", tags: Tags([(.genre, "Jazz"), (.genre, "Jazz")]))
            return IndexChanges.Entry(IndexedSong(id: SongID(number), song: song, stamp: 0))
        }
        try IndexWriter(database).apply(changes, as: load)
    }
}
