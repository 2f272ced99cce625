import FFmpeg
import Model
import Platform

/// The whole of a small file on a web server, such as a playlist.
public struct RemoteFile: Sendable {
    public let content: Bytes
    /// Where the redirects ended. Relative addresses in the content start from here.
    public let finalAddress: URI

    /// Blocks until all of it has come. A file of more than `sizeLimit` bytes is refused.
    public init(fetching url: URI, sizeLimit: Int) throws {
        let download = try Download(url, over: NetworkAccess(timeLimit: AudioReader.requestTimeLimit))
        guard !download.isLiveRadio else { throw Failure(.argument, "This is a live stream") }
        let tooLarge = Failure(.argument, "The remote file is larger than \(sizeLimit) bytes")
        if let size = download.size, size > sizeLimit { throw tooLarge }
        finalAddress = download.finalAddress
        // One byte more tells whether a file of unstated size goes on.
        content = try download.read(count: min(sizeLimit, .max - 1) + 1)
        guard content.count <= sizeLimit else { throw tooLarge }
    }
}
