/// The form in which sound leaves Nightjar.
public struct Handover: Sendable {
    /// What lies further along the way, and may change the sound without telling.
    public enum UnseenPart: String, Sendable {
        case alsaPlugin = "alsa_plugin"
        case soundServer = "sound_server"
    }

    public let format: AudioFormat
    /// Nil for PCM.
    public let dsdTransport: DSDTransport?
    /// The codec that it is sent in, as the configuration names it.
    public let codec: String?
    public let isLossy: Bool
    public let unseenPart: UnseenPart?

    public init(
        format: AudioFormat, dsdTransport: DSDTransport? = nil, codec: String? = nil, isLossy: Bool = false,
        unseenPart: UnseenPart? = nil
    ) {
        self.format = format
        self.dsdTransport = dsdTransport
        self.codec = codec
        self.isLossy = isLossy
        self.unseenPart = unseenPart
    }
}
