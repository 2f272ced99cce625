import FFmpeg
import Platform

/// What is known of the length of a song that FFmpeg decodes.
struct FFmpegLength {
    /// Bare audio has no index. In a file that is remote or larger than this, a seek does not read up to its place.
    private static let readingLimit: Int = 128 << 20

    private(set) var seconds: Double?
    /// Whether the audio ends just there, so that whatever follows is the encoder's padding.
    private(set) var isExact: Bool = false
    /// Whether a seek goes to the same share of the bytes as of the length.
    private(set) var seeksByBytes: Bool = false
    /// The length in the audio hash. For a container it is the stated one, since stored hashes depend on that.
    private(set) var hashedSeconds: Double?

    init(seconds: Double?) { self.seconds = seconds }

    /// The best that is to be had: from our own reading of the container, from FFmpeg, or from counting.
    init(of file: AudioFile, _ locator: TagLocator, _ demuxer: Demuxer, reopen: () throws -> Demuxer) throws {
        let exact = locator.exactSeconds.flatMap { $0 < Demuxer.durationLimitInSeconds ? $0 : nil }
        seconds = exact ?? locator.statedSeconds ?? demuxer.durationInSeconds
        hashedSeconds = seconds
        guard exact == nil, locator.statedSeconds == nil else {
            isExact = exact != nil
            return
        }
        guard seconds == nil || demuxer.isDurationEstimated else {
            isExact = demuxer.isLossless && demuxer.hasExactTimestamps
            return
        }
        // AAC and AC-3 state no length, and an encoder that wrote to a pipe could not.
        let isBare = locator.outerTags != nil
        seeksByBytes = isBare && (file.isRemote || file.source.size > Self.readingLimit)
        guard !file.isRemote else { return }
        seconds = try file.knownDuration?.seconds ?? Self.countedSeconds(in: reopen()) ?? seconds
        if isBare, demuxer.isDurationEstimated { hashedSeconds = seconds }
    }

    private static func countedSeconds(in demuxer: Demuxer) throws -> Double? {
        let seconds = try PacketDecoder.seconds(in: demuxer)
        let isPlausible = seconds > 0 && seconds < Demuxer.durationLimitInSeconds
        return isPlausible ? seconds : nil
    }
}
