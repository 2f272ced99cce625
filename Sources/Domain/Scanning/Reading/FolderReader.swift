import Codecs
import Model
import Platform
import Repositories

/// The second pass of a scan: reads those of a folder's files that are new or changed.
///
/// A song is gone only if neither pass has listed its name. One whose file is there but cannot be read stays as it was.
struct FolderReader: Sendable {
    let context: ScanContext

    /// The content of the folder, and then that of each of its cue sheets, present and former.
    /// Empty if the folder must stay as it is for now.
    func read(_ listed: ListedFolder) throws -> [FolderContent] {
        let folder = listed.folder
        let listing = try FolderWalk(sources: context.sources, reject: context.progress.skip).list(folder)
        var content = try contentWithoutSongs(of: folder, listing: listing)
        let haveNamesChanged = FolderNames.digest(of: listing.mediaNames) != listed.namesDigest
        if haveNamesChanged && lacksFormerFiles(content, listing: listing) { return [] }

        var cueSheets = CueExpander(in: folder, listing: listing, progress: context.progress)
        var unreadableNames = Array(listing.unreadableNames) + cueSheets.unreadableNames
        for file in listing.audio {
            try context.cancellation.check()
            do { try add(file, in: folder, to: &content, cueSheets: &cueSheets) } catch {
                context.progress.skip(folder.uri / file.name, unlessMovedOn: error)
                unreadableNames.append(file.name)
            }
            context.progress.update { $0.filesDone += 1 }
        }
        let held = try sheetsToHold(in: content, unreadable: Set(unreadableNames.map { folder.uri / $0 }))
        let kept = Set(unreadableNames.map { folder.uri / $0 } + held.values.joined())
        content.entries.removeAll { kept.contains($0.song.uri) }
        for uri in kept { content.keep(uri) }
        content.entries = AlbumOrder.sorted(content.entries, song: \.song) { numbering(of: $0, in: folder.source) }
        try context.cancellation.check()

        let hasOrHadCueSheets = !cueSheets.isEmpty || content.formerSongs.values.contains(where: \.isHidden)
        guard hasOrHadCueSheets else { return [content] }
        let sheets = try context.readIndex { try cueSheets.folders(index: $0, keeping: context.tags) }
        return [content] + sheets.filter { held[$0.folder.uri] == nil }
    }

    private func lacksFormerFiles(_ content: FolderContent, listing: FolderListing) -> Bool {
        let formerNames = content.formerSongs.keys.map(\.fileName) + (content.formerFolder?.playlists.map(\.name) ?? [])
        return !Set(listing.mediaNames).isSuperset(of: formerNames)
    }

    /// The index's cue sheets whose tracks cannot be made just now, each with the audio files that it divides.
    private func sheetsToHold(in content: FolderContent, unreadable: Set<URI>) throws -> [URI: Set<URI>] {
        guard !unreadable.isEmpty, content.formerSongs.values.contains(where: \.isHidden) else { return [:] }
        return try context.readIndex { index in
            var held: [URI: Set<URI>] = [:]
            for uri in try FolderRepository(index).children(of: content.folder.uri).map(\.uri) {
                let audio = Set(try SongRepository(index).songs(in: uri).compactMap(\.song.container))
                let isSheet = try FolderRepository(index).folder(at: uri)?.isCueSheet == true
                if isSheet, !unreadable.isDisjoint(with: audio.union([uri])) { held[uri] = audio }
            }
            return held
        }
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
        if let former, former.stamp == file.status.stamp, !context.rereadsAll, !content.isStale {
            // A cue sheet's tracks are made from its audio file's metadata, so that is read each time.
            let hasOrHadCueSheet = former.isHidden || cueSheets.divides(file.name)
            guard hasOrHadCueSheet else { return content.entries.append(.unchanged(former)) }
        }
        let path = folder.source.path(of: uri)
        let metadata = try AudioReader.metadata(at: .file(path))
        let isOverwritten = former != nil && former?.stamp != file.status.stamp
        if isOverwritten, try Files.status(path).stamp != file.status.stamp { throw SystemError.changedMeanwhile }
        context.progress.update { $0.songsRead += 1 }
        cueSheets.didRead(file, metadata: metadata)
        var song = Song(uri: uri, tags: metadata.tags, duration: metadata.duration, format: metadata.format)
        song.fileSize = file.status.size
        song.bitrate = metadata.bitrate(fileSize: file.status.size)
        content.add(
            song, from: file.status, audioHash: metadata.audioHash, isHidden: cueSheets.divides(file.name),
            keeping: context.tags)
    }

    private func numbering(of song: Song, in source: Source) -> Numbering? {
        guard !context.cancellation.isCancelled else { return nil }
        return try? Numbering(ofFileAt: source.path(of: song.uri))
    }
}
