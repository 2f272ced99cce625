/// What `mpd.conf` says about the way from the decoder to the outputs.
public struct SoundSettings: Sendable {
    public enum ResamplerQuality: Sendable { case quick, low, medium, high, veryHigh }

    /// The mode at each start. Nil keeps the one that a client last chose.
    public var replayGain: ReplayGainMode?
    /// In dB, for songs with ReplayGain tags and for those without.
    public var preamp: Double = 0
    public var missingPreamp: Double = 0
    /// Whether a song's peak limits its gain, so that it does not clip.
    public var limitsGain: Bool = true
    /// Applies before each output's own `format`.
    public var format: AudioFormatMask = .any
    public var resamplerQuality: ResamplerQuality = .high

    public init() {}
}
