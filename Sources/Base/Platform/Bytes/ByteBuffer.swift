import Glibc

/// The buffer that replies are built in. Appending skips the uniqueness and bounds checks of `Array`,
/// which take most of the time of a large reply.
public struct ByteBuffer: ~Copyable {
    @usableFromInline var storage: UnsafeMutableRawPointer
    @usableFromInline var capacity: Int
    @usableFromInline var used: Int = 0

    private static let restingCapacity: Int = 512
    /// A buffer that has grown beyond this shrinks when it is released.
    private static let largestKeptCapacity: Int = 32 * restingCapacity

    public init() {
        capacity = Self.restingCapacity
        storage = .allocate(byteCount: capacity, alignment: 1)
    }

    deinit { storage.deallocate() }

    @inlinable public var count: Int { used }
    public var bytes: Bytes { Bytes(Array(UnsafeRawBufferPointer(start: storage, count: used))) }

    /// Lends the content without copying it.
    @inlinable public func withSpan(_ body: (Span<UInt8>) -> Void) {
        let buffer = UnsafeBufferPointer(start: storage.assumingMemoryBound(to: UInt8.self), count: used)
        body(buffer.span)
    }

    @usableFromInline mutating func reallocate(capacity wanted: Int) {
        let newStorage = UnsafeMutableRawPointer.allocate(byteCount: wanted, alignment: 1)
        newStorage.copyMemory(from: storage, byteCount: used)
        storage.deallocate()
        storage = newStorage
        capacity = wanted
    }

    @inlinable @inline(__always) mutating func append(_ source: UnsafeRawPointer?, count: Int) {
        guard let source else { return }
        if used + count > capacity { reallocate(capacity: max(capacity * 2, used + count)) }
        (storage + used).copyMemory(from: source, byteCount: count)
        used += count
    }

    @inlinable @inline(__always) public mutating func append(_ span: Span<UInt8>) {
        span.withUnsafeBytes { append($0.baseAddress, count: $0.count) }
    }

    @inlinable public mutating func append(_ bytes: Bytes) {
        bytes.array.withUnsafeBytes { append($0.baseAddress, count: $0.count) }
    }

    @inlinable @inline(__always) public mutating func append(literal: StaticString) {
        append(literal.utf8Start, count: literal.utf8CodeUnitCount)
    }

    @inlinable @inline(__always) public mutating func append(ascii scalar: Unicode.Scalar) {
        if used == capacity { reallocate(capacity: capacity * 2) }
        storage.storeBytes(of: UInt8(truncatingIfNeeded: scalar.value), toByteOffset: used, as: UInt8.self)
        used += 1
    }

    /// Appends a number, padded with zeros up to `width` digits.
    @inlinable public mutating func append(decimal number: Int, width: Int = 1) {
        let isOneDigit = width == 1 && (0...9).contains(number)
        if isOneDigit { return append(ascii: Unicode.Scalar(UInt8(digit: number.magnitude))) }
        if number < 0 { append(ascii: "-") }
        let digits = max(Self.digitCount(of: number.magnitude), width)
        if used + digits > capacity { reallocate(capacity: capacity * 2 + digits) }
        var rest = number.magnitude
        for offset in (used..<used + digits).reversed() {
            storage.storeBytes(of: UInt8(digit: rest % 10), toByteOffset: offset, as: UInt8.self)
            rest /= 10
        }
        used += digits
    }

    @inlinable @inline(__always) static func digitCount(of number: UInt) -> Int {
        var count = 1
        var rest = number
        while rest >= 10 {
            rest /= 10
            count += 1
        }
        return count
    }

    /// Appends a number's last two digits and a separator, in one store. A timestamp is made of these.
    @inlinable @inline(__always) mutating func append(twoDigits number: Int, then separator: Unicode.Scalar?) {
        if used + MemoryLayout<UInt32>.size > capacity { reallocate(capacity: capacity * 2) }
        let digits = UInt32(truncatingIfNeeded: number) % 100
        let tens = UInt32(UInt8(digit: UInt(digits / 10)))
        let ones = UInt32(UInt8(digit: UInt(digits % 10)))
        let packed = tens | ones << 8 | (separator?.value ?? 0) << 16
        storage.storeBytes(of: packed.littleEndian, toByteOffset: used, as: UInt32.self)
        used += separator == nil ? 2 : 3
    }

    @inlinable public mutating func truncate(to count: Int) { used = count.clamped(to: 0...used) }

    /// Empties the buffer and gives back what a large reply made it grow to.
    public mutating func release() {
        used = 0
        if capacity > Self.largestKeptCapacity { reallocate(capacity: Self.restingCapacity) }
    }

    /// Writes what the socket takes from `offset` on. Nil means that it is full.
    public func send(to socket: Descriptor, from offset: Int) throws(SystemError) -> Int? {
        try SystemError.unlessBlocked("send") { Glibc.send(socket.number, storage + offset, used - offset, 0) }
    }
}
