import Model
import Platform

typealias Comment = (key: Bytes, value: Bytes)

/// All that is known about one family of audio files.
protocol Codec: Sendable {
    var description: DecoderDescription { get }

    /// Judges by the first 16 bytes after any ID3v2 tags.
    func recognises(_ signature: Bytes) -> Bool

    func metadata(of file: AudioFile) throws -> SongMetadata
    func comments(of file: AudioFile) throws -> [Comment]
    func picture(of file: AudioFile) throws -> Picture?
    func decoder(of file: AudioFile) throws -> any Decoder
}

/// What is wrong with a file's content. The caller adds the file's name.
public enum MediaError: Error, Equatable, CustomStringConvertible {
    case unsupported(String)
    case damaged(String)
    case cancelled

    public var description: String {
        switch self {
        case .unsupported(let subject): "there is no decoder for \(subject)"
        case .damaged(let cause): "the file is damaged: \(cause)"
        case .cancelled: "opening was cancelled"
        }
    }

    static func endsEarly(at frame: Int, of total: Int, format: AudioFormat) -> MediaError {
        .damaged("the audio ends at \(format.clockTime(frame)) instead of \(format.clockTime(total))")
    }
}

extension AudioFormat {
    /// Rounded down, as MPD does.
    func duration(frames: Int) -> TimeSpan { .milliseconds(frames * 1000 / rate) }

    /// In kbit/s.
    func bitrate(bytes: Int, frames: Int) -> Int {
        Int(saturating: Double(bytes) / 125 / seconds(frames: max(1, frames)))
    }

    /// Such as `3:07.250`, for messages.
    func clockTime(_ frame: Int) -> String {
        let time = duration(frames: frame).milliseconds
        return
            "\(time / 60_000):\(String(100 + time / 1000 % 60).dropFirst()).\(String(1000 + time % 1000).dropFirst())"
    }
}
