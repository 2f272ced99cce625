import Model
import Platform
import Repositories
import Testing

struct IndexWriterTests {
    @Test func aFolderThatWasReadBeforeItsSongMovedDoesNotListItAgain() throws {
        let database = try IndexSchema.open(":memory:")
        func commit(folder path: URI, writesSong: Bool) throws {
            var (changes, folder) = (IndexChanges(), Folder(uri: path, modified: 0))
            folder.songs = [SongID(1)]
            changes.folders = [folder]
            let song = Song(id: SongID(1), uri: path / "song.flac")
            if writesSong { changes.songs = [(IndexedSong(song: song, stamp: 0), SongWords(song.tags))] }
            try IndexWriter(database).apply(changes)
        }
        try commit(folder: "old", writesSong: true)
        try commit(folder: "new", writesSong: true)
        try commit(folder: "old", writesSong: false)
        #expect(try FolderRepository(database).songs(below: "") == [SongID(1)])
        #expect(try FolderRepository(database).folder(at: "new")?.songs == [SongID(1)])
    }
}
