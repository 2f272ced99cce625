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
    /// A cue sheet whose audio files have all been found.
    private struct Sheet {
        /// The `.cue` file, or the audio file that has it embedded.
        let file: FolderEntry
        let tracks: [SheetTrack]
    }

    /// A track of a sheet, with the name that its audio file has on disk.
    private struct SheetTrack {
        let track: CueSheet.Track
        let audioName: Bytes
    }

    /// What has been read of an audio file that a sheet divides.
    private struct DividedAudio {
        let status: FileStatus
        let metadata: SongMetadata
    }

    private let folder: WalkedFolder
    private var sheets: [Sheet] = []
    /// The names of the audio files that a sheet divides.
    private var dividedNames: Set<Bytes> = []
    private var audioByName: [Bytes: DividedAudio] = [:]
    /// The `.cue` files that could not be read just now, or are empty, as when they are being overwritten.
    private(set) var unreadableNames: [Bytes] = []

    /// Reads the folder's `.cue` files. Those that cannot be used are reported to `progress`.
    init(in folder: WalkedFolder, listing: FolderListing, progress: ScanProgress) {
        self.folder = folder
        let cueFiles = listing.playlists.filter { $0.name.fileSuffix == "cue" }.sorted { $0.name < $1.name }
        guard !cueFiles.isEmpty else { return }
        let audioNames = AudioNames(listing.audio.map(\.name))
        for file in cueFiles {
            do {
                let sheet = try readSheet(file, among: audioNames)
                let ownNames = sheet.tracks.map(\.audioName)
                guard dividedNames.isDisjoint(with: ownNames) else { continue }
                sheets.append(sheet)
                dividedNames.formUnion(ownNames)
            } catch {
                if error is SystemError || file.status.size == 0 { unreadableNames.append(file.name) }
                progress.skip(folder.uri / file.name, unlessMovedOn: error)
            }
        }
    }

    var isEmpty: Bool { sheets.isEmpty }

    /// Whether a sheet divides this audio file into tracks.
    func divides(_ name: Bytes) -> Bool { dividedNames.contains(name) }

    /// Takes up an audio file's embedded sheet, and keeps the file's metadata if any sheet needs it.
    mutating func didRead(_ file: FolderEntry, metadata: SongMetadata) {
        if !divides(file.name), let embedded = metadata.cueSheet.map({ CueSheet($0) }), embedded.hasTitles {
            sheets.append(
                Sheet(file: file, tracks: embedded.tracks.map { SheetTrack(track: $0, audioName: file.name) }))
            dividedNames.insert(file.name)
        }
        if divides(file.name) { audioByName[file.name] = DividedAudio(status: file.status, metadata: metadata) }
    }

    /// A folder of tracks for each sheet, and an empty one for each sheet of the index that is gone.
    func folders(index: Database, keeping tags: TagSet) throws -> [FolderContent] {
        let current = try sheets.map { try content(of: $0, index: index, keeping: tags) }
        let indexedFolders = FolderRepository(index)
        let currentURIs = Set(current.map(\.folder.uri))
        let gone = try indexedFolders.children(of: folder.uri).map(\.uri).filter { uri in
            try !currentURIs.contains(uri) && indexedFolders.folder(at: uri)?.isCueSheet == true
        }
        return try current + gone.map { try FolderContent(uri: $0, index: index) }
    }

    // MARK: Finding a sheet's audio

    private func readSheet(_ file: FolderEntry, among audioNames: AudioNames) throws -> Sheet {
        let path = folder.path / file.name
        let text = TextDecoder()
        let sheet = CueSheet(try Files.read(path, limit: CueSheet.sizeLimit), text: text)
        text.reportLegacyText(in: path)
        let names = try sheet.audioFiles(sheetName: file.name) { audioNames.find(FilePath($0).fileName) }
        let tracks = sheet.tracks.compactMap { track in
            names[track.file].map { SheetTrack(track: track, audioName: $0) }
        }
        return Sheet(file: file, tracks: tracks)
    }

    // MARK: Making its tracks

    private func content(of sheet: Sheet, index: Database, keeping tags: TagSet) throws -> FolderContent {
        var content = try FolderContent(uri: folder.uri / sheet.file.name, index: index)
        content.folder.modified = sheet.file.status.modified
        content.folder.digest = Folder.cueSheetDigest
        for entry in sheet.tracks {
            guard let audio = audioByName[entry.audioName] else { continue }
            var song = song(for: entry, of: audio.metadata, in: content.folder.uri)
            if song.range == .whole {
                song.fileSize = audio.status.size
                song.bitrate = audio.metadata.bitrate(fileSize: audio.status.size)
            }
            guard song.duration != .zero else { continue }
            // A track is recognised by its file's audio and its own number.
            var audioHash = StableHash()
            audioHash.add(audio.metadata.audioHash)
            audioHash.add(entry.track.identifier)
            content.add(song, from: audio.status, audioHash: audioHash.value, isHidden: false, keeping: tags)
        }
        return content
    }

    private func song(for entry: SheetTrack, of audio: SongMetadata, in sheetURI: URI) -> Song {
        let fourDigits = Bytes(String(10000 + entry.track.number)).part(from: 1)
        let whole = Song(
            uri: folder.uri / entry.audioName, tags: audio.tags, duration: audio.duration, format: audio.format)
        return entry.track.song(at: sheetURI / "track\(fourDigits)", of: whole)
    }
}
