import Model
import Platform
import Repositories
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
}
