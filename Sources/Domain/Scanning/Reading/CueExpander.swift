import Codecs
import Model
import Platform
import PlaylistFormats
import Repositories
import SQLite
import Text

/// The cue sheets of one folder, beside its audio or embedded in it. Each becomes a folder of tracks.
/// A file is divided by one sheet only, so that no track appears twice.
struct CueExpander {
    private struct Sheet {
        /// The `.cue` file, or the audio file that has it embedded.
        let file: FolderEntry
        /// Each with the name of its audio file.
        let tracks: [(track: CueSheet.Track, audio: Bytes)]
    }

    private let folder: WalkedFolder
    private var sheets: [Sheet] = []
    private var divided: Set<Bytes> = []
    private var audio: [Bytes: (status: FileStatus, metadata: SongMetadata)] = [:]

    init(in folder: WalkedFolder, listing: FolderListing, progress: ScanProgress) {
        self.folder = folder
        for file in listing.playlists.filter({ $0.name.fileSuffix == "cue" }).sorted(by: { $0.name < $1.name }) {
            do {
                let sheet = CueSheet(try Files.read(folder.path / file.name, limit: CueSheet.sizeLimit))
                guard !sheet.tracks.isEmpty else { throw Failure(.missing, "it has no audio track with an INDEX 01") }
                let isSingle = Set(sheet.tracks.map(\.file)).count == 1
                let tracks = try sheet.tracks.map { track in
                    let names =
                        [FilePath(track.file.replacing("\\", with: "/")).fileName] + (isSingle ? [file.name] : [])
                    guard let audio = names.lazy.compactMap({ Self.audio(named: $0, in: listing) }).first else {
                        throw Failure(.missing, "its file \"\(track.file)\" is not beside it")
                    }
                    return (track: track, audio: audio)
                }
                guard divided.isDisjoint(with: tracks.map(\.audio)) else { continue }
                sheets.append(Sheet(file: file, tracks: tracks))
                divided.formUnion(tracks.map(\.audio))
            } catch {
                progress.skip(folder.uri / file.name, because: error)
            }
        }
    }

    var isEmpty: Bool { sheets.isEmpty }

    func divide(_ name: Bytes) -> Bool { divided.contains(name) }

    mutating func note(_ file: FolderEntry, _ metadata: SongMetadata) {
        if !divide(file.name), let sheet = metadata.cueSheet.map(CueSheet.init), sheet.hasTitles {
            sheets.append(Sheet(file: file, tracks: sheet.tracks.map { ($0, file.name) }))
            divided.insert(file.name)
        }
        if divide(file.name) { audio[file.name] = (file.status, metadata) }
    }

    /// Those of sheets that are gone come back empty.
    func folders(index: Database, keeping tags: TagSet) throws -> [FolderContent] {
        let current = try sheets.map { try content(of: $0, index: index, keeping: tags) }
        let gone = try FolderRepository(index).children(of: folder.uri).map(\.uri).filter { path in
            try !current.contains { $0.folder.uri == path }
                && FolderRepository(index).folder(at: path)?.isCueSheet == true
        }
        return try current + gone.map { try FolderContent(path: $0, index: index) }
    }

    private func content(of sheet: Sheet, index: Database, keeping tags: TagSet) throws -> FolderContent {
        var content = try FolderContent(path: folder.uri / sheet.file.name, index: index)
        (content.folder.modified, content.folder.digest) = (sheet.file.status.modified, Folder.cueSheetDigest)
        let shared = TagSet.all.subtracting(TagSet(tags: [.title, .titleSort, .track, .trackID, .releaseTrackID]))
        for (track, name) in sheet.tracks {
            guard let (status, metadata) = audio[name] else { continue }
            let isWholeFile = track.range == .whole
            let number = Bytes(String(10000 + track.number)).part(from: 1)
            var song = Song(
                uri: content.folder.uri / "track\(number)",
                tags: track.tags.completed(by: metadata.tags.keeping(isWholeFile ? .all : shared)),
                duration: track.range.duration(ofFileLasting: metadata.duration), format: metadata.format)
            guard song.duration != .zero else { continue }
            (song.range, song.container) = (track.range, folder.uri / name)
            var hash = StableHash()
            for part in [metadata.audioHash, track.number] { hash.add(part) }
            content.add(song, from: status, audioHash: hash.value, isHidden: false, keeping: tags)
        }
        return content
    }

    /// Sheets often still name the WAV file that was ripped, in the letter case of Windows.
    private static func audio(named name: Bytes, in listing: FolderListing) -> Bytes? {
        let names = listing.audio.map(\.name).sorted()
        let (whole, stem) = (Folding.caseless.apply(to: name), Folding.caseless.apply(to: name.withoutSuffix))
        return names.first { $0 == name } ?? names.first { Folding.caseless.apply(to: $0) == whole }
            ?? names.first { [$0, $0.withoutSuffix].map(Folding.caseless.apply).contains(stem) }
    }
}
