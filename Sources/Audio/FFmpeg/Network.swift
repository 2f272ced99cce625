import CFFmpeg
import Glibc
import Platform

/// The one way onto the network, for the address that a user gave and for every address that it leads to.
public final class Network {
    public static let schemes: [Bytes] = ["http", "https"]
    /// Without `file`, nothing remote can open anything local.
    static let protocols: String = "http,https,tcp,tls,httpproxy,crypto"
    private static let silenceLimitSeconds: Int = 10

    public let isCancelled: () -> Bool

    /// Waiting ends within a tenth of a second of `isCancelled` turning true.
    public init(isCancelled: @escaping () -> Bool) { self.isCancelled = isCancelled }

    /// Whatever holds the callback must keep this object.
    var interruption: AVIOInterruptCB {
        AVIOInterruptCB(
            callback: {
                $0.map { Unmanaged<Network>.fromOpaque($0).takeUnretainedValue().isCancelled() } == true ? 1 : 0
            },
            opaque: Unmanaged.passUnretained(self).toOpaque())
    }

    func open(
        _ url: UnsafePointer<CChar>?, into stream: UnsafeMutablePointer<UnsafeMutablePointer<AVIOContext>?>?,
        options: UnsafeMutablePointer<OpaquePointer?>?, libav: Libav
    ) -> Int32 {
        var settings = [
            "protocol_whitelist": Self.protocols, "user_agent": "Nightjar", "tls_verify": "1",
            "rw_timeout": String(Self.silenceLimitSeconds * 1_000_000),
            // This resumes a file where it broke off, if the server takes ranges.
            "reconnect": "1", "reconnect_delay_max": "15",
        ]
        settings["ca_file"] = getenv("SSL_CERT_FILE").map { String(cString: $0) }
        var callback = interruption
        return libav.withOptions([:]) { own in
            withUnsafeMutablePointer(to: &own) { own in
                for (key, value) in settings { _ = libav.call.av_dict_set(options ?? own, key, value, 0) }
                return libav.call.avio_open2(stream, url, AVIO_FLAG_READ, &callback, options ?? own)
            }
        }
    }
}

/// The body of an HTTP response, after redirects and without the ICY metadata in it.
public final class Download {
    public let network: Network
    /// Nil if the server does not state it.
    public private(set) var size: Int?

    private let libav: Libav
    private var stream: UnsafeMutablePointer<AVIOContext>?

    public init(_ url: Bytes, over network: Network) throws(FFmpegError) {
        guard let scheme = url.urlScheme, Network.schemes.contains(scheme), !url.contains(where: { $0 < 0x20 }) else {
            throw .failed(code: -EINVAL, reason: "this is not an HTTP or HTTPS address")
        }
        (self.network, libav) = (network, try Libav.load())
        // FFmpeg knows its schemes only in lower case.
        let address = scheme + url.part(from: scheme.count)
        try libav.check(address.withCString { network.open($0, into: &stream, options: nil, libav: libav) })
        let length = libav.call.avio_size(stream)
        // Some stations state a huge length, for the sake of players that need one.
        size = length > 0 && length < (icyHeaders.isEmpty ? 1 << 48 : 1_000_000_000) ? Int(length) : nil
    }

    deinit { _ = libav.call.avio_closep(&stream) }

    public var isSeekable: Bool { size != nil && stream?.pointee.seekable != 0 }
    /// Where the redirects ended.
    public var location: Bytes { option("location") }
    /// Lines of `icy-name: value`.
    public var icyHeaders: Bytes { option("icy_metadata_headers") }
    /// The latest `StreamTitle='…';` block.
    public var icyMetadata: Bytes { option("icy_metadata_packet") }

    /// Waits only for the first byte. Empty at the end.
    public func read(upTo limit: Int) throws(FFmpegError) -> Bytes {
        var bytes = [UInt8](repeating: 0, count: limit.clamped(to: 1...64 << 10))
        let count = libav.call.avio_read_partial(stream, &bytes, Int32(bytes.count))
        // FFmpeg calls it an I/O error when a body of unstated length ends by the connection closing.
        if count == FFMPEG_END || (count == -EIO && size == nil) { return Bytes() }
        bytes.removeLast(bytes.count - Int(try libav.check(count)))
        return Bytes(bytes)
    }

    /// Fewer only at the end.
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

    private func option(_ name: String) -> Bytes {
        var value: UnsafeMutablePointer<UInt8>?
        guard libav.call.av_opt_get(stream, name, AV_OPT_SEARCH_CHILDREN, &value) >= 0, let value else {
            return Bytes()
        }
        defer { libav.call.av_free(value) }
        return Bytes(cString: UnsafeRawPointer(value).assumingMemoryBound(to: CChar.self))
    }
}
