/// What `mpd.conf` says about the way from the decoder to the outputs.
public struct SoundSettings: Sendable {
    /// The recipes of libsoxr, from the fastest to the best.
    public enum ResamplerQuality: Sendable { case quick, low, medium, high, veryHigh }

    /// The mode at each start. Nil keeps the one that a client last chose.
    public var replayGain: ReplayGainMode?
    /// The decibels that are added to a song with ReplayGain tags.
    public var preamp: Double = 0
    /// The decibels that are added to a song without them.
    public var missingPreamp: Double = 0
    /// Whether a song's peak limits its gain, so that it does not clip.
    public var limitsGain: Bool = true
    /// Whether songs without ReplayGain tags are measured.
    public var measuresLoudness: Bool = false
    /// Whether the level is evened out while playing.
    public var normalizesVolume: Bool = false
    /// The filters that outputs may name.
    public var filters: [FilterSettings] = []
    /// The format that all audio is brought to, before each output's own `format` applies.
    public var format: AudioFormatMask = .any
    public var resamplerQuality: ResamplerQuality = .high

    public init() {}
}
