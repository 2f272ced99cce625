import CFFmpeg
import Glibc
import Platform

/// The one way onto the network, for the address that a user gave and for every address that it leads to.
public final class NetworkAccess {
    public static let schemes: [Bytes] = ["http", "https"]
    /// The protocols that FFmpeg may use. Without `file`, nothing remote can open anything local.
    static let protocols: String = "http,https,tcp,tls,httpproxy,crypto"
    /// How long a server may send nothing before that counts as a fault.
    private static let silenceLimit: TimeSpan = .seconds(10)

    public let isCancelled: () -> Bool
    /// Nil unless this is for the parts of an HLS stream, which FFmpeg reads by itself.
    private var allowance: ReadAllowance?
    /// For each part that is open, how many of its bytes the allowance has been charged for.
    private var charged: [UnsafeMutablePointer<AVIOContext>: Int] = [:]
    /// The open parts that start with a tag, by the reader that FFmpeg has of each.
    private var taggedParts: [UnsafeMutablePointer<AVIOContext>: TaggedPart] = [:]
    private var tagOfPart: Bytes?
    private var cookies: CookieJar = CookieJar()

    /// Waiting ends within a tenth of a second of `isCancelled` turning true.
    public init(isCancelled: @escaping () -> Bool) { self.isCancelled = isCancelled }

    /// Access that cancels itself when this much time has passed.
    public convenience init(timeLimit: TimeSpan) {
        let deadline = Instant.now + timeLimit
        self.init { Instant.now > deadline }
    }

    convenience init(forPartsOf stream: NetworkAccess, allowance: ReadAllowance) {
        self.init(isCancelled: stream.isCancelled)
        self.allowance = allowance
        cookies = stream.cookies
    }

    /// This object as a C callback's context. Whoever hands it out must keep the object.
    var pointer: UnsafeMutableRawPointer { Unmanaged.passUnretained(self).toOpaque() }

    static func access(at pointer: UnsafeMutableRawPointer?) -> NetworkAccess? {
        pointer.map { Unmanaged<NetworkAccess>.fromOpaque($0).takeUnretainedValue() }
    }

    /// The callback by which FFmpeg asks whether to give up waiting.
    var interruption: AVIOInterruptCB {
        AVIOInterruptCB(callback: { NetworkAccess.access(at: $0)?.mustGiveUp() == true ? 1 : 0 }, opaque: pointer)
    }

    /// Opens an address as `avio_open2` does, with our settings added to any `options`.
    func open(
        _ url: UnsafePointer<CChar>?, into stream: UnsafeMutablePointer<UnsafeMutablePointer<AVIOContext>?>?,
        options: UnsafeMutablePointer<OpaquePointer?>?, libav: Libav
    ) -> Int32 {
        guard let options else { return libav.withOptions([:]) { open(url, into: stream, options: &$0, libav: libav) } }
        for (key, value) in Self.settings { _ = libav.call.av_dict_set(options, key, value, 0) }
        let known = cookies.lines(for: url.map(Bytes.init(cString:)) ?? "")
        _ = known.withCString { libav.call.av_dict_set(options, "cookies", known.isEmpty ? nil : $0, 0) }
        var callback = interruption
        let status = libav.call.avio_open2(stream, url, AVIO_FLAG_READ, &callback, options)
        guard status >= 0, let connection = stream?.pointee else { return status }
        cookies.keep(libav.option("cookies", of: connection), from: libav.option("location", of: connection))
        return status
    }

    /// The same for a playlist, key or segment of an HLS stream.
    func openPart(
        _ url: UnsafePointer<CChar>?, into stream: UnsafeMutablePointer<UnsafeMutablePointer<AVIOContext>?>?,
        options: UnsafeMutablePointer<OpaquePointer?>?, libav: Libav
    ) -> Int32 {
        let status = open(url, into: stream, options: options, libav: libav)
        guard status >= 0, let connection = stream?.pointee else { return status }
        charged[connection] = 0
        if let part = TaggedPart(connection, libav: libav), let reader = part.reader {
            taggedParts[reader] = part
            tagOfPart = part.tag
            stream?.pointee = reader
        }
        return status
    }

    /// Returns the connection that is to be closed.
    func willClose(_ reader: UnsafeMutablePointer<AVIOContext>?) -> UnsafeMutablePointer<AVIOContext>? {
        guard let reader else { return nil }
        chargeForParts()
        let connection = taggedParts.removeValue(forKey: reader)?.connection ?? reader
        charged[connection] = nil
        return connection
    }

    /// The ID3 tag of the part that was opened last. It is told once.
    func takeTagOfPart() -> Bytes? { tagOfPart.take() }

    /// FFmpeg asks this before each read.
    private func mustGiveUp() -> Bool {
        chargeForParts()
        return isCancelled() || allowance?.isUsedUp == true
    }

    private func chargeForParts() {
        for (part, count) in charged {
            let total = Int(part.pointee.bytes_read)
            allowance?.spend(max(0, total - count))
            charged[part] = total
        }
    }

    private static var settings: [String: String] {
        var settings = [
            "protocol_whitelist": protocols,
            "user_agent": "Nightjar",
            "tls_verify": "1",
            "rw_timeout": String(silenceLimit.microseconds),
            // These resume a file where it broke off, if the server takes ranges.
            "reconnect": "1",
            "reconnect_delay_max": "15",
        ]
        settings["ca_file"] = getenv("SSL_CERT_FILE").map { String(cString: $0) }
        return settings
    }
}
