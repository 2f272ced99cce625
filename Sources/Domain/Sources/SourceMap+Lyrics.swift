import Codecs
import Model
import Platform
import Text

/// Lyrics in a file beside the song, which has its name and another suffix.
extension SourceMap {
    /// Best first.
    private static let lyricsSuffixes: [Bytes] = ["lrc", "txt"]
    /// How long the source is waited for, if the song itself can be read from an offline copy.
    private static let timeForAbsentSource: TimeSpan = .seconds(2)

    /// Nil if there is no such file with words in it.
    @Loop public func lyrics(beside song: Song) async throws -> Lyrics? {
        let audio = song.fileURI
        if audio.isAbsolute {
            return try await WorkerPool.files.run { try Self.lyrics(beside: audio) { FilePath($0.bytes) } }
        }
        let isKeptOffline = source(of: audio)?.keepsOffline == true
        do {
            return try await read(in: audio.parent, timeLimit: isKeptOffline ? Self.timeForAbsentSource : nil) {
                try Self.lyrics(beside: audio, locate: self.path)
            }
        } catch is Unresponsive {
            return nil
        }
    }

    private static func lyrics(beside audio: URI, locate: (URI) throws -> FilePath) throws -> Lyrics? {
        let stems = [audio.fileName.withoutSuffix, audio.fileName].map(Folding.caseless.apply)
        let names = ((try? Files.names(in: locate(audio.parent))) ?? []).filter {
            lyricsSuffixes.contains($0.fileSuffix) && stems.contains(Folding.caseless.apply(to: $0.withoutSuffix))
        }
        for suffix in lyricsSuffixes {
            let candidates = names.filter { $0.fileSuffix == suffix }
            guard
                let name = candidates.first(where: { $0.withoutSuffix == audio.fileName.withoutSuffix })
                    ?? candidates.min()
            else { continue }
            let path = try locate(audio.parent / name)
            guard Files.kind(path) == .file else { continue }
            let text = TextDecoder()
            let lyrics = try Lyrics(file: Files.read(path, limit: Lyrics.sizeLimit), text: text)
            text.reportLegacyText(in: path)
            if !lyrics.isEmpty { return lyrics }
        }
        return nil
    }
}
