import Codecs
import Model
import Platform
import PlaylistFormats

/// Fetches a playlist from a web server.
enum RemotePlaylist {
    private static let sizeLimit: Int = 4 << 20

    /// Every entry comes back as a URL, so a remote playlist cannot name a local file.
    static func download(_ url: URI) throws -> [PlaylistItem] {
        let file: RemoteFile
        do {
            file = try RemoteFile(fetching: url, sizeLimit: sizeLimit)
        } catch {
            throw Failure(.missing, "No such playlist: \(error)")
        }
        if PlaylistFormat.isHLS(file.content) { return [PlaylistItem(location: url.bytes)] }
        return try PlaylistFormat(recognising: file.content).parse(file.content, from: file.finalAddress)
    }
}
