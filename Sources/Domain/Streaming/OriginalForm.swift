import Model
import Platform
import Sound

/// A song as it is sent to a device that asks for no other form.
///
/// That is its file. A track that is only a part of a file is WAV, which loses nothing and can be sought in,
/// or MP3 if the file is lossy.
public struct OriginalForm: Sendable {
    private static let lossySuffixes: Set<Bytes> = ["mp3", "mp2", "ogg", "opus", "aac", "m4b", "wma", "mpc"]
    private static let formOfLossyPart: Transcoding = .mp3(kilobits: 256)
    private static let usualBytesPerSecond: Int = 40_000
    private static let mediaTypes: [Bytes: Bytes] = [
        "mp3": "audio/mpeg", "mp2": "audio/mpeg", "mp1": "audio/mpeg", "flac": "audio/flac", "ogg": "audio/ogg",
        "oga": "audio/ogg", "opus": "audio/ogg", "spx": "audio/ogg", "m4a": "audio/mp4", "m4b": "audio/mp4",
        "mp4": "audio/mp4", "aac": "audio/aac", "wav": "audio/wav", "aif": "audio/aiff", "aiff": "audio/aiff",
        "aifc": "audio/aiff", "wma": "audio/x-ms-wma", "ape": "audio/x-ape", "wv": "audio/x-wavpack",
        "mpc": "audio/x-musepack", "mka": "audio/x-matroska", "webm": "audio/webm", "weba": "audio/webm",
        "dsf": "audio/x-dsf", "dff": "audio/x-dff", "tta": "audio/x-tta", "ac3": "audio/ac3", "caf": "audio/x-caf",
    ]

    public let suffix: Bytes
    /// In bytes. That of a part can be off by a millisecond's worth.
    /// Apps hide a song of no size, so that of a file which only an earlier release has read is a guess.
    public let size: Int
    /// In kbit/s.
    public let bitrate: Int?
    /// Nil for a whole file.
    let transcoding: Transcoding?

    public var mediaType: Bytes { Self.mediaType(forSuffix: suffix) }

    public init(of song: Song) {
        guard song.range != .whole else {
            suffix = song.fileURI.fileSuffix
            size = song.fileSize ?? max(1, song.duration?.roundedSeconds ?? 0) * Self.usualBytesPerSecond
            bitrate = song.bitrate
            transcoding = nil
            return
        }
        let transcoding = Self.lossySuffixes.contains(song.fileURI.fileSuffix) ? Self.formOfLossyPart : .wave
        // The range is finer than the duration, but a sheet may have it end after its file does.
        let stated = song.range.end.map { $0 - song.range.start }
        let seconds = (stated?.milliseconds == song.duration?.milliseconds ? stated : song.duration)?.seconds ?? 0
        let size = song.format.map { transcoding.length(ofSeconds: seconds, in: $0) } ?? 0
        self.transcoding = transcoding
        self.size = size
        suffix = transcoding.suffix
        bitrate = seconds > 0 ? Int(saturating: Double(size) * 8 / 1000 / seconds) : nil
    }

    static func mediaType(forSuffix suffix: Bytes) -> Bytes { mediaTypes[suffix] ?? "application/octet-stream" }
}
