/// Numbers in binary form, as files and stored columns hold them.
extension Bytes {
    /// Reads a number of `width` bytes. Bytes past the end read as zero.
    /// `width` is at most 7, so the result is never negative.
    @inlinable public func bigEndian(at offset: Int, width: Int) -> Int {
        (0..<width).reduce(0) { $0 << 8 | Int(byte(at: offset + $1)) }
    }

    /// The same, with the lowest byte first.
    @inlinable public func littleEndian(at offset: Int, width: Int) -> Int {
        (0..<width).reversed().reduce(0) { $0 << 8 | Int(byte(at: offset + $1)) }
    }

    /// The byte at an offset, or zero outside the bytes.
    @inlinable public func byte(at offset: Int) -> UInt8 { offset >= 0 && offset < count ? array[offset] : 0 }

    @inlinable public mutating func append(littleEndian value: Int, width: Int) {
        for index in 0..<width { append(UInt8(truncatingIfNeeded: value >> (8 * index))) }
    }

    /// Copies the numbers' own memory. Every supported processor is little-endian.
    @inlinable public init<Number: BitwiseCopyable>(packing numbers: [Number]) {
        array = numbers.withUnsafeBytes { Array($0) }
    }
}

/// A value that is stored as its own memory. Any bytes make a valid one, as they do for an integer.
public protocol Packable: BitwiseCopyable {
    /// Any value, which holds a place until the bytes are copied over it.
    init()
}

extension Int32: Packable {}
extension UInt32: Packable {}

extension Array where Element: Packable {
    /// Undoes `Bytes(packing:)`.
    @inlinable public mutating func append(unpacking bytes: Span<UInt8>) {
        let start = count
        append(contentsOf: repeatElement(Element(), count: bytes.count / MemoryLayout<Element>.stride))
        withUnsafeMutableBufferPointer { elements in
            let target = UnsafeMutableRawBufferPointer(UnsafeMutableBufferPointer(rebasing: elements[start...]))
            bytes.withUnsafeBytes { target.copyMemory(from: UnsafeRawBufferPointer(rebasing: $0[..<target.count])) }
        }
    }
}
