/// A multiply-and-shift hash, which unlike `Hasher` is the same in every process and may be stored.
public struct StableHash: Sendable {
    // The start and the multiplier are those of 64-bit FNV. Stored hashes depend on every detail here.
    private static var start: Int { Int(bitPattern: 0xCBF2_9CE4_8422_2325) }
    private static var multiplier: Int { 0x100_0000_01B3 }

    public private(set) var value: Int = Self.start

    public init() {}

    public init(of bytes: Bytes) { add(bytes) }

    public mutating func add(_ number: Int) {
        value = (value ^ number) &* Self.multiplier
        let highBits = Int(bitPattern: UInt(bitPattern: value) >> 29)
        value ^= highBits
    }

    /// Adds the bytes eight at a time, then those that are left over, and then their count.
    public mutating func add(_ bytes: Bytes) {
        let wordSize = 8
        let endOfWords = bytes.count / wordSize * wordSize
        bytes.array.withUnsafeBytes { raw in
            for offset in stride(from: 0, to: endOfWords, by: wordSize) {
                add(raw.loadUnaligned(fromByteOffset: offset, as: Int.self))
            }
        }
        add(bytes.littleEndian(at: endOfWords, width: wordSize - 1))
        add(bytes.count)
    }
}
