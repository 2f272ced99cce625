/// The ways in which DSD reaches a card.
public enum DSDTransport: String, Sendable {
    case native
    /// DSD over PCM: each sample of 24 bits is a marker and 16 bits of DSD.
    case dop

    /// The pattern of bits that is silence. Zeros would push the speaker to one end.
    public static let silence: UInt8 = 0x69
}
