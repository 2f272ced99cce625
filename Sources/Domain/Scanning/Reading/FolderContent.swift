import Model
import Platform
import Repositories
import SQLite

/// What a folder holds now, beside what the index has of it.
struct FolderContent: Sendable {
    /// One song that the folder holds now.
    enum Entry: Sendable {
        /// The index has it as it is.
        case unchanged(IndexedSong)
        /// It is new here, or has changed.
        case fresh(FreshSong)

        var song: Song {
            switch self {
            case .unchanged(let indexed): indexed.song
            case .fresh(let fresh): fresh.song
            }
        }
    }

    /// Its list of songs stays empty here, since fresh songs have no ids yet.
    var folder: Folder
    /// The songs, which end up in album order.
    var entries: [Entry] = []
    /// The folder as the index has it, if it does.
    let formerFolder: Folder?
    /// The songs that the index has here, by URI, whether or not they still are.
    let formerSongs: [URI: IndexedSong]

    /// Starts out empty, as for a folder that is gone.
    init(uri: URI, index: Database) throws {
        formerFolder = try FolderRepository(index).folder(at: uri)
        folder = Folder(uri: uri, modified: formerFolder?.modified ?? 0)
        let songs = formerFolder == nil ? [] : try SongRepository(index).songs(in: uri)
        formerSongs = Dictionary(songs.map { ($0.uri, $0) }) { first, _ in first }
    }

    var isStale: Bool { formerFolder?.isStale == true }

    /// Keeps what the index has at this URI, whose file cannot be read just now. The next update tries it again.
    mutating func keep(_ uri: URI) {
        folder.digest = isStale ? Folder.staleDigest : Folder.incompleteDigest
        if let former = formerSongs[uri] { entries.append(.unchanged(former)) }
    }

    /// Adds a song that has just been read. It has all of its file's tags, of which the index keeps only `tags`.
    mutating func add(_ read: Song, from file: FileStatus, audioHash: Int, isHidden: Bool, keeping tags: TagSet) {
        let former = formerSongs[read.uri]
        var song = read
        song.tags = read.tags.keeping(tags)
        song.modified = max(0, file.modified)
        song.added = former?.song.added
        let withheld = read.tags.keeping(TagSet.ofAlbum.subtracting(tags))
        if let former {
            let same = IndexedSong(
                id: former.id, song: song, stamp: file.stamp, isHidden: isHidden, withheldTags: withheld)
            if former.uncorrected == same { return entries.append(.unchanged(former)) }
        }
        let signature = FileSignature(
            audioHash: audioHash, tagsHash: StableHash(of: read.tags.packed).value, stamp: file.stamp,
            inode: Int(bitPattern: file.inode), created: file.created)
        entries.append(
            .fresh(
                FreshSong(
                    song: song, isHidden: isHidden, withheldTags: withheld, words: SongWords(song.tags),
                    signature: signature)))
    }
}

/// A new or changed song that has been read, and does not have its identity yet.
struct FreshSong: Sendable {
    let song: Song
    /// As `IndexedSong.isHidden`.
    let isHidden: Bool
    let withheldTags: Tags
    let words: SongWords
    let signature: FileSignature

    func indexed(as identity: AssignedIdentity) -> IndexedSong {
        var song = song
        song.added = identity.added
        return IndexedSong(
            id: identity.id, song: song, stamp: signature.stamp, isHidden: isHidden, withheldTags: withheldTags)
    }
}
