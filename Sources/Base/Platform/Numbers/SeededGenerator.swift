/// A small random number generator that can be seeded (SplitMix64).
public struct SeededGenerator: RandomNumberGenerator, Sendable {
    @inlinable static var step: UInt64 { 0x9E37_79B9_7F4A_7C15 }

    @usableFromInline var state: UInt64

    @inlinable public init(seed: UInt64 = .random(in: 0...(.max))) { state = seed }

    /// One number of a seed's sequence, without those before it.
    @inlinable public static func number(at index: Int, seed: Int) -> UInt64 {
        var generator = SeededGenerator(
            seed: UInt64(truncatingIfNeeded: seed) &+ step &* UInt64(truncatingIfNeeded: index))
        return generator.next()
    }

    @inlinable public mutating func next() -> UInt64 {
        state &+= Self.step
        let mixed = (state ^ state >> 30) &* 0xBF58_476D_1CE4_E5B9
        let again = (mixed ^ mixed >> 27) &* 0x94D0_49BB_1331_11EB
        return again ^ again >> 31
    }
}
