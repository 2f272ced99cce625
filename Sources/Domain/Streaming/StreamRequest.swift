import Model
import Platform
import Sound

/// How a device wants a song sent, and the rules by which that is transcoded. The default asks for the original form.
public struct StreamRequest: Sendable {
    /// In kbit/s.
    private static let usualOpusBitrate: Int = 128
    /// How far a file may be above the limit, in percent. Its mean bitrate is seldom quite the one that it is sold as.
    private static let tolerance: Int = 5
    /// Formats that ask for the best there is, which no transcode improves on.
    private static let losslessFormats: Set<Bytes> = ["flac", "wav", "alac"]

    /// A suffix such as `mp3`, in lower case. One that is not made here gets MP3, which every device plays.
    public var format: Bytes?
    /// In kbit/s.
    public var bitrateLimit: Int?
    /// What MP3 is made in where there is no limit, in kbit/s.
    public var usualMP3Bitrate: Int = 192
    /// Where in the song to begin.
    public var offset: TimeSpan = .zero
    /// The factor for its samples, for a device that cannot set a level itself.
    public var level: Double = 1
    /// Whether a transcode must state its length beforehand, which also lets it be sent in parts.
    public var needsLength: Bool = false

    public init() {}

    /// Nil if the original form will do.
    func transcoding(of original: OriginalForm) -> Transcoding? {
        let isInFormat = format.map { $0 == original.suffix || Self.losslessFormats.contains($0) } ?? true
        let isWithinLimit = bitrateLimit.map { original.bitrate ?? .max <= $0 + $0 * Self.tolerance / 100 } ?? true
        if isInFormat, isWithinLimit, offset == .zero, level == 1 { return nil }
        let wantsOpus = format.map { $0.hasPrefix("opus") || $0 == "ogg" || $0 == "oga" } ?? false
        return wantsOpus
            ? .opus(within: bitrateLimit ?? Self.usualOpusBitrate) : .mp3(within: bitrateLimit ?? usualMP3Bitrate)
    }
}
