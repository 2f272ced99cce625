import Codecs
import Model
import Platform
import Repositories
import SQLite
import Text

/// What a folder holds now, beside what the index has of it.
struct FolderContent: Sendable {
    struct Entry: Sendable {
        var indexed: IndexedSong
        /// Nil for a song that the index has as it is.
        var fresh: (words: SongWords, signature: FileSignature)?
    }

    /// Its list of songs is filled in once every entry has an identity.
    var folder: Folder
    let before: Folder?
    /// In album order.
    var entries: [Entry] = []
    /// The songs that the index had here, by URI, whether or not they still are.
    let former: [URI: IndexedSong]

    /// Starts out empty, as for a folder that is gone.
    init(path: URI, index: Database) throws {
        before = try FolderRepository(index).folder(at: path)
        folder = Folder(uri: path, modified: before?.modified ?? 0)
        let songs = before == nil ? [] : try SongRepository(index).songs(in: path)
        former = Dictionary(songs.map { ($0.song.uri, $0) }) { first, _ in first }
    }

    /// `song` has all of its file's tags, and no identity yet.
    mutating func add(_ song: Song, from file: FileStatus, audioHash: Int, isHidden: Bool, keeping tags: TagSet) {
        let old = former[song.uri]
        var indexed = IndexedSong(song: song, stamp: file.stamp, isHidden: isHidden)
        (indexed.song.id, indexed.song.added) = (old?.song.id, old?.song.added)
        (indexed.song.modified, indexed.song.tags) = (max(0, file.modified), song.tags.keeping(tags))
        guard indexed != old else { return entries.append(Entry(indexed: indexed)) }
        let signature = FileSignature(
            audioHash: audioHash, tagsHash: StableHash(of: song.tags.packed).value, stamp: file.stamp,
            inode: Int(bitPattern: file.inode))
        entries.append(Entry(indexed: indexed, fresh: (SongWords(indexed.song.tags), signature)))
    }
}

/// The second pass of a scan: reads those of a folder's files that are new or changed.
struct FolderReader: Sendable {
    let context: ScanContext
    let didReadFile: @Sendable () -> Void

    /// The folder, and then one for each of its cue sheets, present and former.
    func read(_ walked: WalkedFolder) throws -> [FolderContent] {
        let listing = try FolderWalk(sources: context.sources).list(walked) { _, _ in }
        var content = try context.readIndex { try FolderContent(path: walked.uri, index: $0) }
        (content.folder.modified, content.folder.digest) = (walked.status.modified, listing.digest)
        content.folder.playlists = listing.playlists.sorted { $0.name < $1.name }.map {
            Folder.Playlist(name: $0.name, modified: $0.status.modified)
        }
        var sheets = CueExpander(in: walked, listing: listing, progress: context.progress)
        for file in listing.audio {
            guard !context.cancellation.isCancelled else { throw CancellationError() }
            defer { didReadFile() }
            let uri = walked.uri / file.name
            let old = content.former[uri]
            if let old, old.stamp == file.status.stamp, !context.rereadsAll, !old.isHidden, !sheets.divide(file.name) {
                content.entries.append(FolderContent.Entry(indexed: old))
                continue
            }
            do {
                let metadata = try AudioReader.metadata(at: .file(walked.source.path(of: uri)))
                context.progress.update { $0.songsRead += 1 }
                sheets.note(file, metadata)
                content.add(
                    Song(uri: uri, tags: metadata.tags, duration: metadata.duration, format: metadata.format),
                    from: file.status, audioHash: metadata.audioHash, isHidden: sheets.divide(file.name),
                    keeping: context.tags)
            } catch {
                content.folder.digest = Folder.incompleteDigest
                // A file that is there but cannot be read just now is not a file that is gone.
                let isUnreadable = (error as? SystemError)?.isMissingFile == false
                if isUnreadable && old?.isHidden == true { throw error }
                context.progress.skip(uri, because: error)
                if let old, isUnreadable { content.entries.append(FolderContent.Entry(indexed: old)) }
            }
        }
        content.entries = AlbumOrder.sorted(content.entries, song: \.indexed.song) {
            context.cancellation.isCancelled ? nil : try? Numbering(ofFileAt: walked.source.path(of: $0.uri))
        }
        guard !context.cancellation.isCancelled else { throw CancellationError() }
        guard !sheets.isEmpty || content.former.values.contains(where: \.isHidden) else { return [content] }
        return try [content] + context.readIndex { try sheets.folders(index: $0, keeping: context.tags) }
    }
}
