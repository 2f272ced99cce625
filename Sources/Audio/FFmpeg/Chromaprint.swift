import CFFmpeg
import Platform

/// Computes an AcoustID fingerprint through libchromaprint, which needs FFmpeg and so is loaded on first need too.
public final class Chromaprint {
    /// Safe to share: the table is written only once.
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
        (self.call, self.context) = (call, context)
        guard call.chromaprint_start(context, Int32(clamping: rate), Int32(clamping: channels)) == 1 else {
            throw Self.refusal
        }
    }

    deinit { call.chromaprint_free(context) }

    /// Takes whole interleaved frames.
    public func feed(_ samples: [Int16]) throws(FFmpegError) {
        guard call.chromaprint_feed(context, samples, Int32(clamping: samples.count)) == 1 else { throw Self.refusal }
    }

    public func finish() throws(FFmpegError) -> Bytes {
        var text: UnsafeMutablePointer<CChar>?
        guard call.chromaprint_finish(context) == 1, call.chromaprint_get_fingerprint(context, &text) == 1, let text
        else { throw Self.refusal }
        defer { call.chromaprint_dealloc(text) }
        return Bytes(cString: text)
    }
}
