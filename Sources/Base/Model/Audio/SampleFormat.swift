/// The kind of number that one sample is. The raw values are stored in the index.
public enum SampleFormat: Int, CaseIterable, Sendable {
    case int8 = 1
    case int16, int24, int32, float

    /// The narrowest format that holds integers of this many bits.
    public init(bits: Int) {
        switch bits {
        case ...8: self = .int8
        case ...16: self = .int16
        case ...24: self = .int24
        default: self = .int32
        }
    }

    /// The bits of an integer sample. Nil for floating point.
    public var bits: Int? { self == .float ? nil : 8 * rawValue }

    /// The size of a sample in memory. 24-bit samples sit in the low bytes of four.
    public var byteCount: Int {
        switch self {
        case .int8: 1
        case .int16: 2
        case .int24, .int32, .float: 4
        }
    }

    /// Its spelling in `RATE:BITS:CHANNELS`.
    public var name: String { bits.map(String.init) ?? "f" }
}
