import CFFmpeg
import Platform

/// Computes an AcoustID fingerprint through libchromaprint, which needs FFmpeg and so is loaded on first need too.
public final class Chromaprint {
    /// The library's functions. Safe to share: the table is written only once.
    private struct Library: @unchecked Sendable {
        let call: ChromaprintFunctions
    }

    private static let library: Library? = {
        var table = ChromaprintFunctions()
        guard let cause = chromaprint_load(&table) else { return Library(call: table) }
        Log.warning("libchromaprint is missing, so there are no fingerprints: \(String(cString: cause))")
        return nil
    }()

    private static let refusal: FFmpegError = .failed(code: -EINVAL, reason: "libchromaprint cannot use this audio")

    private let call: ChromaprintFunctions
    private let context: OpaquePointer

    public init(rate: Int, channels: Int) throws(FFmpegError) {
        guard let call = Self.library?.call else { throw .notInstalled("libchromaprint") }
        guard let context = call.chromaprint_new(Int32(CHROMAPRINT_ALGORITHM_DEFAULT.rawValue)) else {
            throw .outOfMemory
        }
        self.call = call
        self.context = context
        try Self.check(call.chromaprint_start(context, Int32(clamping: rate), Int32(clamping: channels)))
    }

    deinit { call.chromaprint_free(context) }

    /// Takes whole interleaved frames.
    public func feed(_ samples: [Int16]) throws(FFmpegError) {
        try Self.check(call.chromaprint_feed(context, samples, Int32(clamping: samples.count)))
    }

    /// The fingerprint of all that was fed, in AcoustID's text form.
    public func finish() throws(FFmpegError) -> Bytes {
        var text: UnsafeMutablePointer<CChar>?
        try Self.check(call.chromaprint_finish(context))
        try Self.check(call.chromaprint_get_fingerprint(context, &text))
        guard let text else { throw Self.refusal }
        defer { call.chromaprint_dealloc(text) }
        return Bytes(cString: text)
    }

    /// libchromaprint returns 1 for success.
    private static func check(_ status: Int32) throws(FFmpegError) {
        guard status == 1 else { throw refusal }
    }
}
