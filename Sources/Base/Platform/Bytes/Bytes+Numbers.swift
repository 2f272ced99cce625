import Glibc

extension Bytes {
    /// A whole decimal number with an optional sign.
    public var integer: Int? { count <= 20 ? Int(text) : nil }

    /// A finite decimal number.
    public var number: Double? {
        guard count <= 64, let value = Double(text), value.isFinite else { return nil }
        return value
    }

    /// The number that the leading digits spell, capped far below `Int.max`.
    public var leadingInteger: Int? {
        let digits = array.prefix { $0.isDigit }
        return digits.isEmpty ? nil : digits.reduce(0) { Swift.min($0 * 10 + Int($1 - 0x30), 1 << 40) }
    }

    /// Bytes past the end read as zero. `width` is at most 7, so the result is never negative.
    @inlinable public func bigEndian(at offset: Int, width: Int) -> Int {
        (0..<width).reduce(0) { $0 << 8 | Int(byte(at: offset + $1)) }
    }

    @inlinable public func littleEndian(at offset: Int, width: Int) -> Int {
        (0..<width).reversed().reduce(0) { $0 << 8 | Int(byte(at: offset + $1)) }
    }

    @inlinable public func byte(at offset: Int) -> UInt8 { offset >= 0 && offset < count ? array[offset] : 0 }

    @inlinable public mutating func append(littleEndian value: Int, width: Int) {
        for index in 0..<width { append(UInt8(truncatingIfNeeded: value >> (8 * index))) }
    }

    /// The numbers' own memory. Every supported processor is little-endian.
    @inlinable public init<Number: BitwiseCopyable>(packing numbers: [Number]) {
        array = numbers.withUnsafeBytes { Array($0) }
    }
}

extension Array where Element: BitwiseCopyable {
    /// Undoes `Bytes(packing:)`. Any bytes must make a valid element, as they do for an integer.
    @inlinable public mutating func append(unpacking bytes: Span<UInt8>) {
        let added = bytes.count / MemoryLayout<Element>.stride
        let elements = Self(unsafeUninitializedCapacity: added) { buffer, initialized in
            let target = UnsafeMutableRawBufferPointer(UnsafeMutableBufferPointer(rebasing: buffer[..<added]))
            bytes.withUnsafeBytes { target.copyMemory(from: UnsafeRawBufferPointer(rebasing: $0[..<target.count])) }
            initialized = added
        }
        append(contentsOf: elements)
    }
}

/// A multiply-and-shift hash, which unlike `Hasher` is the same in every process and may be stored.
public struct StableHash: Sendable {
    public private(set) var value: Int = Int(bitPattern: 0xCBF2_9CE4_8422_2325)

    public init() {}

    public init(of bytes: Bytes) { add(bytes) }

    public mutating func add(_ number: Int) {
        value = (value ^ number) &* 0x100_0000_01B3
        value ^= value >> 29 & 0x7_FFFF_FFFF
    }

    public mutating func add(_ bytes: Bytes) {
        let whole = bytes.count / 8 * 8
        bytes.array.withUnsafeBytes { raw in
            for offset in stride(from: 0, to: whole, by: 8) {
                add(raw.loadUnaligned(fromByteOffset: offset, as: Int.self))
            }
        }
        add(bytes.littleEndian(at: whole, width: 7))
        add(bytes.count)
    }
}

extension Comparable {
    @inlinable public func clamped(to limits: ClosedRange<Self>) -> Self {
        min(max(self, limits.lowerBound), limits.upperBound)
    }
}

extension Int {
    /// Never traps: NaN becomes zero, and the result is small enough to add and scale.
    @inlinable public init(saturating value: Double) {
        self = value.isNaN ? 0 : Int(value.clamped(to: -1e15...1e15).rounded())
    }
}

public func amplitude(decibels: Double) -> Double { pow(10, decibels / 20) }
