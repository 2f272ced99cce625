import Model

/// What is wrong with a file's content. The caller adds the file's name.
enum MediaError: Error, Equatable, CustomStringConvertible {
    case unsupported(String)
    case damaged(String)
    case cancelled

    var description: String {
        switch self {
        case .unsupported(let subject): "there is no decoder for \(subject)"
        case .damaged(let cause): "the file is damaged: \(cause)"
        case .cancelled: "opening was cancelled"
        }
    }

    static let unplayableFormat: MediaError = .unsupported("this sample rate or channel count")

    static func endsEarly(at frame: Int, of total: Int, format: AudioFormat) -> MediaError {
        .damaged("the audio ends at \(format.clockTime(frame)) instead of \(format.clockTime(total))")
    }

    static func failedSeek(to frame: Int, format: AudioFormat) -> MediaError {
        .damaged("it has no audio at \(format.clockTime(frame))")
    }
}
