import Codecs
import Model
import Platform
import Repositories
import Text

/// What a folder holds now, beside what the index has of it.
struct FolderContent: Sendable {
    struct Entry: Sendable {
        var indexed: IndexedSong
        /// Nil for a song that the index has as it is.
        var fresh: (words: SongWords, fingerprint: Fingerprint)?
    }

    /// Its list of songs is filled in once every entry has an identity.
    var folder: Folder
    var before: Folder?
    /// In album order.
    var entries: [Entry] = []
    /// The songs that the index had here, whether or not they still are.
    var former: [Song] = []

    /// A folder that is gone.
    static func emptied(_ path: Bytes, catalog: Catalog) throws -> FolderContent {
        let before = try catalog.folders.folder(at: path)
        return FolderContent(
            folder: Folder(path: path, modified: before?.modified ?? 0), before: before,
            former: try catalog.songs.songs(in: path).map(\.song))
    }
}

/// The second pass of a scan: reads those of a folder's files that are new or changed.
struct FolderReader: Sendable {
    /// No listing has this digest, so a folder with a file that failed is looked at again by every update.
    private static let incomplete: Int = 1

    let context: ScanContext
    let didReadFile: @Sendable () -> Void

    func read(_ walked: WalkedFolder) throws -> [FolderContent] {
        let listing = try FolderWalk(sources: context.sources).list(walked) { _, _ in }
        let (before, known): (Folder?, [IndexedSong]) = try context.library.readBlocking { catalog in
            guard let folder = try catalog.folders.folder(at: walked.uri) else { return (nil, []) }
            return (folder, try catalog.songs.songs(in: walked.uri))
        }
        let knownByURI = Dictionary(known.map { ($0.song.uri, $0) }) { first, _ in first }

        var content = FolderContent(
            folder: Folder(path: walked.uri, modified: walked.status.modified), before: before,
            former: known.map(\.song))
        content.folder.digest = listing.digest
        content.folder.playlists = listing.playlists.sorted { $0.name < $1.name }.map {
            Folder.Playlist(name: $0.name, modified: $0.status.modified)
        }
        for file in listing.audio {
            guard !context.progress.isCancelled else { throw CancellationError() }
            defer { didReadFile() }
            let uri = walked.uri / file.name
            let old = knownByURI[uri]
            if let old, old.stamp == file.status.stamp, !context.rereadsAll {
                content.entries.append(FolderContent.Entry(indexed: old))
                continue
            }
            do {
                content.entries.append(try entry(for: file, uri: uri, at: walked.source.path(of: uri), replacing: old))
            } catch {
                context.progress.skip(uri, because: error)
                content.folder.digest = Self.incomplete
                // A file that is there but cannot be read just now is not a file that is gone.
                if let old, (error as? SystemError)?.isMissingFile == false {
                    content.entries.append(FolderContent.Entry(indexed: old))
                }
            }
        }
        content.entries = AlbumOrder.sorted(content.entries, song: \.indexed.song)
        return [content]
    }

    private func entry(for file: FolderEntry, uri: Bytes, at path: Bytes, replacing old: IndexedSong?) throws
        -> FolderContent.Entry
    {
        let metadata = try Media.metadata(at: path)
        context.progress.state.withLock { $0.songsRead += 1 }
        var song = Song(
            id: old?.song.id, uri: uri, tags: metadata.tags.keeping(context.tags), duration: metadata.duration,
            format: metadata.format)
        (song.modified, song.added) = (file.status.modified, old?.song.added)
        let indexed = IndexedSong(song: song, stamp: file.status.stamp)
        guard indexed != old else { return FolderContent.Entry(indexed: indexed) }
        let fingerprint = Fingerprint(
            audioHash: metadata.audioHash, tagsHash: StableHash(of: metadata.tags.packed).value, stamp: indexed.stamp,
            inode: Int(bitPattern: file.status.inode))
        return FolderContent.Entry(indexed: indexed, fresh: (SongWords(song.tags), fingerprint))
    }
}
