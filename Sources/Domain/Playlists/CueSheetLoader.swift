import Catalog
import Codecs
import Model
import Platform
import PlaylistFormats
import Sources
import Text

/// Loads a cue sheet whose tracks are no songs of the library: its audio is in another folder, another sheet divides
/// that audio already, or it is embedded and has no titles. Each track is a part of its file's song.
struct CueSheetLoader: Sendable {
    let catalog: Catalog
    let sources: SourceMap

    /// `uri` is that of a `.cue` file in the library, or of audio with an embedded sheet.
    @Loop func tracks(at uri: URI) async throws -> [Song] {
        let sheet = try await sources.read(in: uri.parent) { try Self.sheet(at: sources.path(of: uri)) }
        return try await catalog.read { snapshot in
            try Self.songs(of: sheet, at: uri) { folder in
                try snapshot.songURIs(in: folder).map(\.fileName)
            } song: {
                try snapshot.lookup.song(at: $0)
            }
        }
    }

    /// The same for a file outside the library. May block.
    static func tracks(at path: FilePath) throws -> [Song] {
        try songs(of: sheet(at: path), at: URI(path.bytes)) { folder in
            ((try? Files.names(in: FilePath(folder.bytes))) ?? []).filter { AudioReader.isAudio(suffix: $0.fileSuffix) }
        } song: {
            try Song(readingFileAt: FilePath($0.bytes))
        }
    }

    private static func sheet(at path: FilePath) throws -> CueSheet {
        guard Files.kind(path) == .file else { throw Failure.noSuchPlaylist }
        guard path.fileSuffix == "cue" else {
            guard let text = try AudioReader.cueSheet(inFileAt: path) else { throw Failure.notAPlaylist("audio") }
            return CueSheet(text)
        }
        let text = TextDecoder()
        defer { text.reportLegacyText(in: path) }
        return CueSheet(try Files.read(path, limit: CueSheet.sizeLimit), text: text)
    }

    /// `names` gives the audio files in a folder.
    private static func songs(
        of sheet: CueSheet, at uri: URI, names: (_ folder: URI) throws -> [Bytes], song: (URI) throws -> Song?
    ) throws -> [Song] {
        var knownFolders: [URI: AudioNames] = [:]
        func find(_ path: Bytes) throws -> Song? {
            guard uri.fileSuffix == "cue" else { return try song(uri) }
            let stated = URI(path)
            let whole = stated.isAbsolute ? stated : uri.parent / path
            for folder in [whole.normalized?.parent, uri.parent].compactMap({ $0 }) {
                let audioNames = try knownFolders[folder] ?? AudioNames(names(folder))
                knownFolders[folder] = audioNames
                if let name = audioNames.find(stated.fileName) { return try song(folder / name) }
            }
            return nil
        }
        do {
            let files = try sheet.audioFiles(sheetName: uri.fileName, find: find)
            let tracks = sheet.tracks.compactMap { track in files[track.file].map { track.song(at: $0.uri, of: $0) } }
            return tracks.filter { $0.duration != .zero }
        } catch let failure as Failure {
            throw Failure(.missing, "This cue sheet has no tracks to play: \(failure)")
        }
    }
}
