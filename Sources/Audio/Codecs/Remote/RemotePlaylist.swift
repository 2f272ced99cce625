import FFmpeg
import Model
import Platform
import PlaylistFormats

/// A playlist on a web server. Every entry comes back as a URL, so it cannot name a local file.
public enum RemotePlaylist {
    /// The feed of a podcast with thousands of episodes is this large.
    private static let sizeLimit: Int = 32 << 20

    /// Blocks until all of it has come. An HLS playlist is one entry, which is itself.
    public static func items(at url: URI) throws -> [PlaylistItem] {
        do {
            let download = try Download(url, over: NetworkAccess(timeLimit: AudioReader.requestTimeLimit))
            guard !download.isLiveRadio else { throw Failure.notAPlaylist("a live stream") }
            let opening = try download.read(count: PlaylistFormat.recognitionLength)
            // What is no playlist is refused before it is fetched.
            _ = try PlaylistFormat(markedIn: opening)
            let content = try content(of: download, after: opening)
            return PlaylistFormat.isHLS(content)
                ? [PlaylistItem(location: url.bytes)] : try items(in: content, of: download, at: url)
        } catch let error as FFmpegError {
            throw Failure(.missing, "No such playlist: \(error)")
        }
    }

    /// All of a download, of which `opening` has been read.
    static func content(of download: Download, after opening: Bytes) throws -> Bytes {
        let tooLarge = Failure(.missing, "The playlist is larger than \(sizeLimit >> 20) MiB")
        guard download.size ?? 0 <= sizeLimit else { throw tooLarge }
        let content = opening + (try download.read(count: sizeLimit))
        guard content.count <= sizeLimit else { throw tooLarge }
        return content
    }

    static func items(in content: Bytes, of download: Download, at url: URI, limit: Int = .max) throws -> [PlaylistItem]
    {
        try PlaylistFile(recognising: content, name: url, servedCharset: download.charset)
            .items(from: download.finalAddress, limit: limit)
    }
}
