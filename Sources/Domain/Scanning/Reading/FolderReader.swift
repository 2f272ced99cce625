import Codecs
import Model
import Platform
import Repositories

/// The second pass of a scan: reads those of a folder's files that are new or changed.
struct FolderReader: Sendable {
    let context: ScanContext
    /// Called for each audio file, whether or not it had to be opened.
    let didFinishFile: @Sendable () -> Void

    /// The content of the folder, and then that of each of its cue sheets, present and former.
    func read(_ folder: WalkedFolder) throws -> [FolderContent] {
        // The first pass has reported the names that are rejected.
        let listing = try FolderWalk(sources: context.sources).list(folder) { _, _ in }
        var content = try contentWithoutSongs(of: folder, listing: listing)
        var cueSheets = CueExpander(in: folder, listing: listing, progress: context.progress)
        for file in listing.audio {
            try context.cancellation.check()
            defer { didFinishFile() }
            try add(file, in: folder, to: &content, cueSheets: &cueSheets)
        }
        content.entries = AlbumOrder.sorted(content.entries, song: \.song) { numbering(of: $0, in: folder.source) }
        try context.cancellation.check()

        let hasOrHadCueSheets = !cueSheets.isEmpty || content.formerSongs.values.contains(where: \.isHidden)
        guard hasOrHadCueSheets else { return [content] }
        return try [content] + context.readIndex { try cueSheets.folders(index: $0, keeping: context.tags) }
    }

    private func contentWithoutSongs(of folder: WalkedFolder, listing: FolderListing) throws -> FolderContent {
        var content = try context.readIndex { try FolderContent(uri: folder.uri, index: $0) }
        content.folder.modified = folder.status.modified
        content.folder.digest = listing.digest
        let playlists = listing.playlists.sorted { $0.name < $1.name }
        content.folder.playlists = playlists.map { Folder.Playlist(name: $0.name, modified: $0.status.modified) }
        return content
    }

    /// Adds the file's song, which is read unless the index has it as it is.
    private func add(
        _ file: FolderEntry, in folder: WalkedFolder, to content: inout FolderContent, cueSheets: inout CueExpander
    ) throws {
        let uri = folder.uri / file.name
        let former = content.formerSongs[uri]
        if let former, former.stamp == file.status.stamp, !context.rereadsAll {
            // A cue sheet's tracks are made from its audio file's metadata, so that is read each time.
            let hasOrHadCueSheet = former.isHidden || cueSheets.divides(file.name)
            guard hasOrHadCueSheet else { return content.entries.append(.unchanged(former)) }
        }
        do {
            let metadata = try AudioReader.metadata(at: .file(folder.source.path(of: uri)))
            context.progress.update { $0.songsRead += 1 }
            cueSheets.didRead(file, metadata: metadata)
            content.add(
                Song(uri: uri, tags: metadata.tags, duration: metadata.duration, format: metadata.format),
                from: file.status, audioHash: metadata.audioHash, isHidden: cueSheets.divides(file.name),
                keeping: context.tags)
        } catch {
            content.folder.digest = Folder.incompleteDigest
            // A file that is there but cannot be read just now is not a file that is gone, so its song stays.
            let isUnreadable = (error as? SystemError)?.isMissingFile == false
            // Its cue sheet's tracks cannot be made without it, so then the whole folder stays as it is.
            if isUnreadable && former?.isHidden == true { throw error }
            context.progress.skip(uri, because: error)
            if let former, isUnreadable { content.entries.append(.unchanged(former)) }
        }
    }

    private func numbering(of song: Song, in source: Source) -> Numbering? {
        guard !context.cancellation.isCancelled else { return nil }
        return try? Numbering(ofFileAt: source.path(of: song.uri))
    }
}
