import FFmpeg
import Model
import Platform
import Text

/// The audio behind an address, read from front to back.
final class RemoteStream: ByteInput {
    private static let openingSize: Int = 512
    private static let playlistLimit: Int = 8 << 20
    private static let downloadLimit: Int = 64 << 20
    /// Bounds the requests that playlists of playlists can cause.
    private static let requestLimit: Int = 16

    let seekableLength: Int? = nil
    private(set) var position: Int = 0
    private(set) var isHLS: Bool = false
    /// The first bytes, which were read to tell what this is.
    private(set) var opening: Bytes

    private let download: Download
    private var failure: (any Error)?

    /// An M3U or PLS playlist stands for the first of its streams that `use` accepts.
    static func open<Result>(_ url: Bytes, over network: Network, use: (RemoteStream) throws -> Result) throws -> Result
    {
        var (candidates, requests) = ([url], 0)
        var fault: any Error = MediaError.unsupported("a playlist without an HTTP or HTTPS address")
        while !candidates.isEmpty, requests < requestLimit, !network.isCancelled() {
            requests += 1
            do {
                let stream = try RemoteStream(Download(candidates.removeFirst(), over: network))
                guard let entries = try stream.playlistEntries() else { return try use(stream) }
                candidates = entries + candidates
            } catch {
                fault = error
            }
        }
        throw network.isCancelled() ? MediaError.cancelled : fault
    }

    private init(_ download: Download) throws {
        (self.download, opening) = (download, try download.read(count: Self.openingSize))
    }

    /// A station never ends on purpose.
    var isStation: Bool { download.size == nil && !download.icyHeaders.isEmpty }
    var hasSize: Bool { download.size != nil && !isHLS }

    /// Where the server takes ranges, the audio is read like a local file.
    func asFile() throws -> AudioFile? {
        guard !isHLS, let size = download.size else { return nil }
        guard download.isSeekable else {
            // An MP4 file with its index at the end cannot be played before all of it has come.
            guard opening.matches("ftyp", at: 4), !opening.includes("moov"), size <= Self.downloadLimit else {
                return nil
            }
            return try AudioFile(name: download.location, source: ByteSource(opening + download.read(count: size)))
        }
        let source = try ByteSource(size: size) { [download] offset, count in
            try download.seek(to: offset)
            return try download.read(count: count)
        }
        let address = download.location
        return try AudioFile(name: address.cut(at: "?")?.before ?? address, source: source)
    }

    func demuxer() throws -> Demuxer {
        if isHLS { return try Demuxer(self, hls: (download.location, download.network)) }
        // Left alone, FFmpeg waits for 128 KiB of a broadcast that starts within a packet. A tag must be read past.
        return try Demuxer(self, probeLimit: opening.hasPrefix("ID3") ? nil : 8 << 10)
    }

    /// The station's name and what it says is playing.
    var icyTags: Tags {
        var tags = Tags()
        let metadata = download.icyMetadata
        if let start = metadata.offset(of: "StreamTitle='") {
            // Titles hold apostrophes, and nothing is escaped.
            let rest = metadata.part(from: start + 13)
            let end = rest.offset(of: "';Stream") ?? rest.array.lastIndex(of: UInt8(ascii: "'")) ?? rest.count
            tags.add(.title, rest.first(end).fromUnknownEncoding.trimmed)
        }
        for line in download.icyHeaders.pieces(between: "\n") {
            guard let (name, value) = line.cut(at: ":"), name.lowercasedASCII == "icy-name" else { continue }
            tags.add(.name, value.fromUnknownEncoding.trimmed)
        }
        return tags
    }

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

    /// Nil unless this is a list of streams. Only HTTP and HTTPS entries count.
    private func playlistEntries() throws -> [Bytes]? {
        let start = (opening.removing(prefix: "\u{FEFF}") ?? opening).trimmed.lowercasedASCII
        let isPLS = start.hasPrefix("[playlist]")
        let isText = !opening.contains { $0 < 0x09 }
        guard isText, isPLS || start.hasPrefix("#") || start.urlScheme != nil else { return nil }
        opening += try download.read(count: Self.playlistLimit)
        isHLS = opening.includes("#EXT-X-")
        if isHLS { return nil }
        return opening.textLines.map(\.trimmed).compactMap { line in
            guard isPLS else { return line.isEmpty || line.hasPrefix("#") ? nil : line }
            return line.lowercasedASCII.hasPrefix("file") ? line.cut(at: "=")?.after.trimmed : nil
        }
        .prefix(Self.requestLimit).map(absolute).filter { $0.urlScheme.map(Network.schemes.contains) == true }
    }

    private func absolute(_ entry: Bytes) -> Bytes {
        let base = download.location.cut(at: "?")?.before ?? download.location
        guard entry.urlScheme == nil, let scheme = base.urlScheme else { return entry }
        if entry.hasPrefix("//") { return scheme + ":" + entry }
        guard let path = base.offset(of: "/", from: scheme.count + 3) else {
            return base + (entry.hasPrefix("/") ? "" : "/") + entry
        }
        return entry.hasPrefix("/") ? base.first(path) + entry : (URI(base).parent / entry).bytes
    }
}
