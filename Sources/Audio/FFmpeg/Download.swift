import CFFmpeg
import Glibc
import Model
import Platform

/// The body of an HTTP response, after redirects and without the ICY metadata in it. No error names the address.
public final class Download {
    /// A stated size that is this large is no real one.
    private static let fileSizeLimit: Int64 = 1 << 48
    /// The same for a station. Some state a huge size, for the sake of players that need one.
    private static let stationSizeLimit: Int64 = 1_000_000_000
    private static let readSizes: ClosedRange<Int> = 1...64 << 10

    let network: NetworkAccess
    /// The number of bytes, or nil if the server does not state it.
    public private(set) var size: Int?

    private let libav: Libav
    private var stream: UnsafeMutablePointer<AVIOContext>?

    public init(_ url: URI, over network: NetworkAccess) throws(FFmpegError) {
        let hasControlCharacter = url.bytes.contains { $0 < UInt8(ascii: " ") }
        guard let scheme = url.urlScheme, NetworkAccess.schemes.contains(scheme), !hasControlCharacter else {
            throw .failed(code: -EINVAL, reason: "this is not an HTTP or HTTPS address")
        }
        self.network = network
        libav = try Libav.load()
        // FFmpeg knows its schemes only in lower case.
        let address = scheme + url.bytes.part(from: scheme.count)
        try libav.check(address.withCString { network.open($0, into: &stream, options: nil, libav: libav) })
        let statedSize = libav.call.avio_size(stream)
        let sizeLimit = icyHeaders.isEmpty ? Self.fileSizeLimit : Self.stationSizeLimit
        size = (1..<sizeLimit).contains(statedSize) ? Int(statedSize) : nil
    }

    deinit { _ = libav.call.avio_closep(&stream) }

    public var isSeekable: Bool { size != nil && stream?.pointee.seekable != 0 }
    /// Whether this is internet radio: it has ICY headers and no size.
    public var isLiveRadio: Bool { size == nil && !icyHeaders.isEmpty }
    /// Where the redirects ended.
    public var finalAddress: URI { URI(option("location")) }
    /// The encoding that the server states for a text.
    public var charset: Bytes? {
        let parameters = option("mime_type").lowercasedASCII.pieces(between: ";").map(\.trimmed)
        let name = parameters.lazy.compactMap { $0.removing(prefix: "charset=") }.first
        return name?.replacing("\"", with: " ").trimmed
    }
    /// Lines of `icy-name: value`.
    public var icyHeaders: Bytes { option("icy_metadata_headers") }
    /// The latest `StreamTitle='…';` block.
    public var icyMetadata: Bytes { option("icy_metadata_packet") }

    /// The bytes that have arrived, waiting only for the first. Empty at the end.
    public func read(upTo limit: Int) throws(FFmpegError) -> Bytes {
        var bytes = [UInt8](repeating: 0, count: limit.clamped(to: Self.readSizes))
        let status = libav.call.avio_read_partial(stream, &bytes, Int32(bytes.count))
        // FFmpeg calls it an I/O error when a body of unstated length ends by the connection closing.
        let hasClosed = status == -EIO && size == nil
        if status == FFMPEG_END || hasClosed { return Bytes() }
        let count = Int(try libav.check(status))
        bytes.removeLast(bytes.count - count)
        return Bytes(bytes)
    }

    /// The next `count` bytes, or fewer at the end.
    public func read(count: Int) throws(FFmpegError) -> Bytes {
        var bytes = Bytes()
        while bytes.count < count {
            let more = try read(upTo: count - bytes.count)
            if more.isEmpty { break }
            bytes += more
        }
        return bytes
    }

    public func seek(to offset: Int) throws(FFmpegError) {
        try libav.check(Int32(clamping: libav.call.avio_seek(stream, Int64(offset), SEEK_SET)))
    }

    private func option(_ name: String) -> Bytes { libav.option(name, of: stream) }
}
