import CFFmpeg
import Platform

public enum FFmpegError: Error, Equatable, CustomStringConvertible {
    case notInstalled(String)
    case failed(code: Int32, reason: String)

    static let outOfMemory: FFmpegError = .failed(code: -ENOMEM, reason: "FFmpeg is out of memory")

    public var description: String {
        switch self {
        case .notInstalled(let library): "\(library) is not installed"
        case .failed(_, let reason): reason
        }
    }

    public var isAboutContent: Bool {
        guard case .failed(let code, _) = self else { return false }
        return [FFMPEG_END, FFMPEG_INVALID, -EINVAL].contains(code)
    }

    /// Whether the network failed, as opposed to the other side ending or refusing the transfer.
    public var isOutage: Bool {
        guard case .failed(let code, _) = self else { return false }
        return [ETIMEDOUT, ECONNRESET, ENETDOWN, ENETUNREACH, EHOSTUNREACH].contains(-code)
    }
}

/// FFmpeg's functions, which are loaded when first asked for. Safe to share: the table is written only once.
final class Libav: @unchecked Sendable {
    private static let shared: Libav? = Libav()

    let call: FFmpegFunctions

    static func load() throws(FFmpegError) -> Libav {
        guard let shared else { throw .notInstalled("FFmpeg") }
        return shared
    }

    private init?() {
        var table = FFmpegFunctions()
        if let cause = ffmpeg_load(&table) {
            Log.warning(
                "FFmpeg is missing, so there are no streams or encoders, and no formats but MP3, FLAC, "
                    + "Vorbis and Opus: \(String(cString: cause))")
            return nil
        }
        table.av_log_set_level(AV_LOG_QUIET)
        _ = table.avformat_network_init()
        call = table
    }

    func error(_ code: Int32) -> FFmpegError {
        var text = [UInt8](repeating: 0, count: 256)
        text.withUnsafeMutableBytes { _ = call.av_strerror(code, $0.bindMemory(to: CChar.self).baseAddress, $0.count) }
        return .failed(code: code, reason: Bytes(text.prefix { $0 != 0 }).text)
    }

    @discardableResult func check(_ status: Int32) throws(FFmpegError) -> Int32 {
        guard status >= 0 else { throw error(status) }
        return status
    }

    func withOptions<Result>(_ options: [String: String], _ body: (inout OpaquePointer?) -> Result) -> Result {
        var dictionary: OpaquePointer?
        defer { call.av_dict_free(&dictionary) }
        for (key, value) in options { _ = call.av_dict_set(&dictionary, key, value, 0) }
        return body(&dictionary)
    }

    func items(of dictionary: OpaquePointer?) -> [(key: Bytes, value: Bytes)] {
        var items: [(key: Bytes, value: Bytes)] = []
        var previous: UnsafeMutablePointer<AVDictionaryEntry>?
        while let entry = call.av_dict_get(dictionary, "", previous, AV_DICT_IGNORE_SUFFIX) {
            items.append((Bytes(cString: entry.pointee.key), Bytes(cString: entry.pointee.value)))
            previous = entry
        }
        return items
    }
}
