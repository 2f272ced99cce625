import CFFmpeg

/// Why FFmpeg, or a library that needs it, could not do something. The text never holds an address.
public enum FFmpegError: Error, Equatable, CustomStringConvertible {
    case notInstalled(String)
    /// The code is FFmpeg's: a negated `errno`, or one of its own.
    case failed(code: Int32, reason: String)

    static let outOfMemory: FFmpegError = .failed(code: -ENOMEM, reason: "FFmpeg is out of memory")

    public var description: String {
        switch self {
        case .notInstalled(let library): "\(library) is not installed"
        case .failed(_, let reason): reason
        }
    }

    /// Whether the data was at fault, as opposed to the machine or the network.
    public var isAboutContent: Bool {
        guard case .failed(let code, _) = self else { return false }
        return [FFMPEG_END, FFMPEG_INVALID, -EINVAL].contains(code)
    }

    /// Whether a piece of the data is garbled, so that reading on may help.
    var isDamage: Bool { if case .failed(FFMPEG_INVALID, _) = self { true } else { false } }

    /// Whether the network failed, as opposed to the other side ending or refusing the transfer.
    public var isOutage: Bool {
        guard case .failed(let code, _) = self else { return false }
        return [ETIMEDOUT, ECONNRESET, ENETDOWN, ENETUNREACH, EHOSTUNREACH].contains(-code)
    }
}
