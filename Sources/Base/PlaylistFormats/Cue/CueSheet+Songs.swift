import Model
import Platform

extension CueSheet {
    /// The name on disk of each audio file that the sheet speaks of. `find` looks for one, by a path with slashes.
    public func audioFiles<File>(sheetName: Bytes, find: (_ path: Bytes) throws -> File?) throws -> [Bytes: File] {
        guard !tracks.isEmpty else { throw Failure(.missing, "it has no audio track with an INDEX") }
        let statedNames = Set(tracks.map(\.file))
        var files: [Bytes: File] = [:]
        for stated in statedNames.sorted() {
            files[stated] = try find(stated.replacing("\\", with: "/"))
            // A sheet and its only file may have been renamed together.
            if files[stated] == nil, statedNames.count == 1 { files[stated] = try find(sheetName) }
            guard files[stated] != nil else { throw Failure(.missing, "its file \"\(stated)\" is not beside it") }
        }
        return files
    }
}

extension CueSheet.Track {
    /// The tags of an audio file that also hold for a part of it.
    private static let inheritedTags: TagSet = TagSet.all.subtracting(
        TagSet(tags: [.title, .titleSort, .track, .trackID, .releaseTrackID]))

    /// The track as a song at `uri`, given the song that its whole file is.
    public func song(at uri: URI, of audio: Song) -> Song {
        var song = Song(
            uri: uri, tags: tags.completed(by: audio.tags.keeping(range == .whole ? .all : Self.inheritedTags)),
            duration: range.duration(ofFileLasting: audio.duration), format: audio.format)
        song.range = range
        song.gain = gain
        song.container = audio.uri
        return song
    }
}
