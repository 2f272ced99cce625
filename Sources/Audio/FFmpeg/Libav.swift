import CFFmpeg
import Model
import Platform

/// FFmpeg's functions, which are loaded when first asked for. Safe to share: the table is written only once.
final class Libav: @unchecked Sendable {
    private static let shared: Libav? = Libav()
    private static let errorTextLimit: Int = 256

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
        // FFmpeg's log prints addresses with their passwords, so it stays off even when ours is verbose.
        table.av_log_set_level(AV_LOG_QUIET)
        _ = table.avformat_network_init()
        call = table
    }

    /// The error that a negative status stands for.
    func error(_ code: Int32) -> FFmpegError {
        var text = [CChar](repeating: 0, count: Self.errorTextLimit)
        _ = call.av_strerror(code, &text, Self.errorTextLimit)
        return .failed(code: code, reason: Bytes(cString: text).text)
    }

    /// Throws if a status is negative, and else passes it on.
    @discardableResult func check(_ status: Int32) throws(FFmpegError) -> Int32 {
        guard status >= 0 else { throw error(status) }
        return status
    }

    /// Lends `body` the options as an `AVDictionary`.
    func withOptions<Result>(_ options: [String: String], _ body: (inout OpaquePointer?) -> Result) -> Result {
        var dictionary: OpaquePointer?
        defer { call.av_dict_free(&dictionary) }
        for (key, value) in options { _ = call.av_dict_set(&dictionary, key, value, 0) }
        return body(&dictionary)
    }

    /// The value that a connection's protocol keeps under this name, or nothing.
    func option(_ name: String, of connection: UnsafeMutablePointer<AVIOContext>?) -> Bytes {
        var value: UnsafeMutablePointer<UInt8>?
        let status = call.av_opt_get(connection, name, AV_OPT_SEARCH_CHILDREN, &value)
        guard status >= 0, let value else { return Bytes() }
        defer { call.av_free(value) }
        return Bytes(cString: UnsafeRawPointer(value).assumingMemoryBound(to: CChar.self))
    }

    /// The content of an `AVDictionary`, in its order.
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

extension AVPacket {
    /// A copy of the packet's data.
    var content: Bytes { Bytes(Array(UnsafeBufferPointer(start: data, count: Int(max(0, size))))) }
}

extension SpeakerPlacement {
    /// Nil if the layout is one of ours already, or says nothing of its speakers.
    init?(_ layout: AVChannelLayout) {
        let mask = layout.order == AV_CHANNEL_ORDER_NATIVE ? Int(truncatingIfNeeded: layout.u.mask) : 0
        self.init(mask: mask, channels: Int(layout.nb_channels))
    }
}
