import FFmpeg
import Model
import Platform
import PlaylistFormats
import Text

/// The audio behind an address, read from front to back.
final class RemoteStream: ByteInput {
    private static let openingSize: Int = 512
    /// The largest file that is fetched whole because it cannot be played as it comes.
    private static let wholeFileSizeLimit: Int = 64 << 20
    /// The most requests that playlists of playlists can cause.
    private static let requestLimit: Int = 16
    /// How much FFmpeg may read to tell the format. Left alone, it waits for 128 KiB of a broadcast that starts
    /// within a packet.
    private static let probeLimit: Int = 8 << 10

    let seekableLength: Int? = nil
    private(set) var position: Int = 0
    private(set) var isHLS: Bool = false
    /// The first bytes, which were read to tell what this is. Of a playlist, it is all of them.
    private(set) var opening: Bytes
    let text: TextDecoder
    /// What the playlist that led here says of this stream.
    let listedTags: Tags

    private let download: Download
    private var failure: (any Error)?

    /// Opens an address for `use`. A playlist stands for the first of its streams that `use` accepts.
    static func open<Result>(_ url: URI, over network: NetworkAccess, use: (RemoteStream) throws -> Result) throws
        -> Result
    {
        var candidates = [PlaylistItem(location: url.bytes)]
        var lastFault: any Error = MediaError.unsupported("a playlist without an HTTP or HTTPS address")
        for _ in 0..<requestLimit {
            guard !candidates.isEmpty, !network.isCancelled() else { break }
            do {
                let item = candidates.removeFirst()
                // A charset at the end of a playlist's address holds for its streams too.
                let hasOwnCharset = item.location.fragmentParameter("charset") != nil
                let text = TextDecoder(address: hasOwnCharset ? item.location : url.bytes)
                let stream = try RemoteStream(
                    Download(URI(item.location), over: network), text: text, listedTags: item.tags)
                guard let entries = try stream.playlistEntries(at: URI(item.location)) else { return try use(stream) }
                candidates = entries + candidates
            } catch {
                lastFault = error
            }
        }
        throw network.isCancelled() ? MediaError.cancelled : lastFault
    }

    private init(_ download: Download, text: TextDecoder, listedTags: Tags) throws {
        self.text = text
        self.listedTags = listedTags
        self.download = download
        opening = try download.read(count: Self.openingSize)
    }

    /// Whether this is internet radio. If such a stream ends, the connection dropped, and `StreamDecoder` reconnects.
    var isLiveRadio: Bool { download.isLiveRadio }
    /// Whether this is audio of a known number of bytes.
    var hasSize: Bool { download.size != nil && !isHLS }
    var icyTags: Tags { download.icyTags(text: text) }

    /// The audio as a file that can be read in any order, as it can where the server takes ranges.
    /// Nil if it is to be read as a stream.
    func asFile() throws -> AudioFile? {
        guard !isHLS, let size = download.size else { return nil }
        let address = download.finalAddress.bytes
        let name = URI(address.cut(at: "?")?.before ?? address)
        if download.isSeekable {
            let source = try ByteSource(size: size, text: text) { [download] offset, count in
                try download.seek(to: offset)
                return try download.read(count: count)
            }
            return try AudioFile(name: name, source: source)
        }
        // An MP4 file with its index at the end cannot be played before all of it has come.
        let hasIndexAtEnd = MP4Box.startsFile(opening) && !opening.includes("moov")
        guard hasIndexAtEnd, size <= Self.wholeFileSizeLimit else { return nil }
        return try AudioFile(name: name, source: ByteSource(opening + download.read(count: size), text: text))
    }

    func demuxer() throws -> Demuxer {
        if isHLS { return try Demuxer(self, hlsPlaylist: download) }
        // A tag must be read past, however long it is.
        return try Demuxer(self, probeLimit: opening.hasPrefix("ID3") ? nil : Self.probeLimit)
    }

    func metadata() throws -> SongMetadata {
        let tag = try leadingTag()
        let demuxer = try demuxer()
        let duration = demuxer.durationInSeconds.map { TimeSpan.milliseconds(Int(saturating: $0 * 1000)) }
        let tags = Tags(merging: [icyTags, try tag?.tags() ?? demuxer.tags(text: text)])
        return SongMetadata(tags: tags, duration: duration, format: demuxer.format)
    }

    func comments() throws -> [Comment] { try demuxer().comments(text: text) }

    /// The ID3 tag that the stream starts with. It must be asked for before anything is read.
    func leadingTag() throws -> ID3v2? {
        guard !isHLS, let size = ID3v2.size(ofTagStarting: opening), size <= Picture.sizeLimit else { return nil }
        opening += try download.read(count: size - opening.count)
        return try ID3v2(in: ByteSource(opening, text: text), at: 0)
    }

    func picture() throws -> Picture? {
        var choice = PictureChoice()
        try demuxer().offerPictures(to: &choice)
        return choice.picture
    }

    // MARK: ByteInput

    func read(into buffer: UnsafeMutableRawPointer?, count: Int) -> Int? {
        guard count > 0 else { return 0 }
        do {
            let bytes =
                position < opening.count ? opening.part(from: position, count: count) : try download.read(upTo: count)
            UnsafeMutableRawBufferPointer(start: buffer, count: bytes.count).copyBytes(from: bytes.array)
            position += bytes.count
            return bytes.count
        } catch {
            failure = error
            return nil
        }
    }

    func seek(to offset: Int) -> Bool { false }

    func rethrowFailure() throws {
        if let error = failure.take() { throw error }
    }

    // MARK: Playlists

    /// The HTTP and HTTPS addresses in a list of streams. Nil for audio, and for HLS, which is noted in `isHLS`.
    private func playlistEntries(at url: URI) throws -> [PlaylistItem]? {
        guard !PlaylistFormat.isBinary(opening), try PlaylistFormat(markedIn: opening) != nil else { return nil }
        opening = try RemotePlaylist.content(of: download, after: opening)
        isHLS = PlaylistFormat.isHLS(opening)
        if isHLS { return nil }
        let items = try RemotePlaylist.items(in: opening, of: download, at: url, limit: Self.requestLimit)
        return items.filter { NetworkAccess.schemes.contains($0.location.urlScheme ?? "") }
    }
}
