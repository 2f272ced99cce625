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
    private static let mediaTypes: [Bytes: Bytes] = [
        "mp3": "audio/mpeg", "mp2": "audio/mpeg", "mp1": "audio/mpeg", "flac": "audio/flac", "ogg": "audio/ogg",
        "oga": "audio/ogg", "opus": "audio/ogg", "spx": "audio/ogg", "m4a": "audio/mp4", "m4b": "audio/mp4",
        "mp4": "audio/mp4", "aac": "audio/aac", "wav": "audio/wav", "aif": "audio/aiff", "aiff": "audio/aiff",
        "aifc": "audio/aiff", "wma": "audio/x-ms-wma", "ape": "audio/x-ape", "wv": "audio/x-wavpack",
        "mpc": "audio/x-musepack", "mka": "audio/x-matroska", "webm": "audio/webm", "weba": "audio/webm",
        "dsf": "audio/x-dsf", "dff": "audio/x-dff", "tta": "audio/x-tta", "ac3": "audio/ac3", "caf": "audio/x-caf",
    ]

    public let suffix: Bytes
    /// In bytes. Zero until a scan has read the file. That of a part can be off by a millisecond's worth.
    public let size: Int
    /// In kbit/s.
    public let bitrate: Int?
    /// Nil for a whole file.
    let transcoding: Transcoding?

    public var mediaType: Bytes { Self.mediaType(forSuffix: suffix) }

    public init(of song: Song) {
        guard song.range != .whole else {
            (suffix, size, bitrate, transcoding) = (song.fileURI.fileSuffix, song.fileSize ?? 0, song.bitrate, nil)
            return
        }
        let transcoding = Self.lossySuffixes.contains(song.fileURI.fileSuffix) ? Self.formOfLossyPart : .wave
        let seconds = (song.range.end.map { $0 - song.range.start } ?? song.duration)?.seconds ?? 0
        let size = song.format.map { transcoding.length(ofSeconds: seconds, in: $0) } ?? 0
        self.transcoding = transcoding
        self.size = size
        suffix = transcoding.suffix
        bitrate = seconds > 0 ? Int(saturating: Double(size) * 8 / 1000 / seconds) : nil
    }

    static func mediaType(forSuffix suffix: Bytes) -> Bytes { mediaTypes[suffix] ?? "application/octet-stream" }
}
