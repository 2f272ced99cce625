import CLinux
import Glibc

/// A path, a tag value or a protocol line. Unlike `String` it keeps invalid UTF-8, tells NFC from NFD,
/// and compares byte by byte.
public struct Bytes: Sendable, RandomAccessCollection, MutableCollection {
    public var array: [UInt8]

    @inlinable public init() { array = [] }
    @inlinable public init(_ array: [UInt8]) { self.array = array }
    @inlinable public init(_ slice: ArraySlice<UInt8>) { array = Array(slice) }
    @inlinable public init(_ text: some StringProtocol) { array = Array(text.utf8) }

    @inlinable public init(_ span: Span<UInt8>) {
        array = span.withUnsafeBufferPointer { Array($0) }
    }

    public init(cString: UnsafePointer<CChar>) {
        array = Array(UnsafeRawBufferPointer(start: cString, count: strlen(cString)))
    }

    @inlinable public var startIndex: Int { 0 }
    @inlinable public var endIndex: Int { array.count }
    @inlinable public var count: Int { array.count }
    @inlinable public var isEmpty: Bool { array.isEmpty }

    @inlinable public subscript(index: Int) -> UInt8 {
        get { array[index] }
        set { array[index] = newValue }
    }

    /// The bytes as a string, for messages only: invalid UTF-8 becomes U+FFFD.
    public var text: String { String(decoding: array, as: UTF8.self) }

    @inlinable public mutating func append(_ byte: UInt8) { array.append(byte) }

    @inlinable public mutating func append(_ span: Span<UInt8>) {
        span.withUnsafeBufferPointer { array.append(contentsOf: $0) }
    }

    @inlinable public static func += (left: inout Bytes, right: Bytes) { left.array += right.array }
    @inlinable public static func + (left: Bytes, right: Bytes) -> Bytes { Bytes(left.array + right.array) }

    /// Those of the requested bytes that exist, so lengths read from a file cannot trap.
    @inlinable public func part(from start: Int, count length: Int = .max) -> Bytes {
        guard start >= 0, start < count, length > 0 else { return Bytes() }
        if start == 0 && length >= count { return self }
        return Bytes(array.span.extracting(start..<start + Swift.min(length, count - start)))
    }

    @inlinable public func first(_ length: Int) -> Bytes { part(from: 0, count: length) }
    @inlinable public func droppingLast(_ length: Int) -> Bytes { first(count - length) }

    /// Whether `other` stands at this offset.
    public func matches(_ other: Bytes, at offset: Int) -> Bool {
        guard offset >= 0, offset <= count - other.count else { return false }
        return array.withUnsafeBytes { bytes in
            bytes.baseAddress.map { memcmp($0 + offset, other.array, other.count) == 0 } ?? true
        }
    }

    public func hasPrefix(_ other: Bytes) -> Bool { matches(other, at: 0) }
    public func hasSuffix(_ other: Bytes) -> Bool { matches(other, at: count - other.count) }
    public func includes(_ other: Bytes) -> Bool { offset(of: other) != nil }

    /// What follows the prefix. Nil if the bytes do not start with it.
    public func removing(prefix: Bytes) -> Bytes? { hasPrefix(prefix) ? part(from: prefix.count) : nil }

    /// Where `needle` first stands, from `start` on.
    public func offset(of needle: Bytes, from start: Int = 0) -> Int? {
        guard start >= 0, start <= count - needle.count else { return nil }
        guard !needle.isEmpty else { return start }
        return array.withUnsafeBytes { bytes in
            guard let base = bytes.baseAddress else { return nil }
            return linux_find_bytes(base + start, count - start, needle.array, needle.count).map { $0 - base }
        }
    }

    /// Every piece between separators, empty ones included.
    public func pieces(between separator: Unicode.Scalar) -> [Bytes] {
        var pieces: [Bytes] = []
        var start = 0
        for end in 0...count where end == count || array[end] == separator {
            pieces.append(part(from: start, count: end - start))
            start = end + 1
        }
        return pieces
    }

    /// The two sides of the first separator.
    public func cut(at separator: Unicode.Scalar) -> (before: Bytes, after: Bytes)? {
        array.firstIndex(of: UInt8(ascii: separator)).map { (first($0), part(from: $0 + 1)) }
    }

    public func replacing(_ old: Unicode.Scalar, with new: Unicode.Scalar) -> Bytes {
        Bytes(array.map { $0 == old ? UInt8(ascii: new) : $0 })
    }

    /// The text without spaces and control characters at its ends.
    public var trimmed: Bytes {
        guard let start = array.firstIndex(where: { !$0.isSpaceOrControl }),
            let end = array.lastIndex(where: { !$0.isSpaceOrControl })
        else { return Bytes() }
        return part(from: start, count: end + 1 - start)
    }

    @inlinable public var isASCII: Bool { array.reduce(0, |).isASCII }
    public var hasLineBreak: Bool { array.contains { $0 == "\n" || $0 == "\r" } }

    @inlinable public var lowercasedASCII: Bytes {
        guard let firstCapital = array.firstIndex(where: { $0.lowercasedASCII != $0 }) else { return self }
        var lower = array
        var span = lower.mutableSpan
        for index in firstCapital..<span.count { span[index] = span[index].lowercasedASCII }
        return Bytes(lower)
    }

    public func withCString<Result, Failure>(_ body: (UnsafePointer<CChar>) throws(Failure) -> Result) throws(Failure)
        -> Result
    {
        var terminated = [CChar](repeating: 0, count: count + 1)
        memcpy(&terminated, array, count)
        return try body(terminated)
    }
}

extension Bytes: Hashable, Comparable {
    public static func == (left: Bytes, right: Bytes) -> Bool {
        left.count == right.count && memcmp(left.array, right.array, left.count) == 0
    }

    public func equals(_ other: Span<UInt8>) -> Bool {
        count == other.count && other.withUnsafeBytes { $0.baseAddress.map { memcmp(array, $0, count) == 0 } ?? true }
    }

    /// Like every `hashValue`, it holds within one process.
    public static func hash(of bytes: Span<UInt8>) -> Int {
        var hasher = Hasher()
        bytes.withUnsafeBytes { hasher.combine(bytes: $0) }
        return hasher.finalize()
    }

    public static func < (left: Bytes, right: Bytes) -> Bool {
        let order = memcmp(left.array, right.array, Swift.min(left.count, right.count))
        return order == 0 ? left.count < right.count : order < 0
    }

    public func hash(into hasher: inout Hasher) {
        array.withUnsafeBytes { hasher.combine(bytes: $0) }
        // An end mark keeps "ab", "c" apart from "a", "bc" in a value that holds several.
        hasher.combine(0xFF as UInt8)
    }
}

extension Bytes: ExpressibleByStringInterpolation, CustomStringConvertible {
    /// Builds an interpolated literal without passing bytes and paths through `String`.
    public struct StringInterpolation: StringInterpolationProtocol {
        var bytes: Bytes = Bytes()

        public init(literalCapacity: Int, interpolationCount: Int) {}
        public mutating func appendLiteral(_ literal: String) { bytes.array += literal.utf8 }
        public mutating func appendInterpolation(_ value: Bytes) { bytes += value }
        public mutating func appendInterpolation(_ value: FilePath) { bytes += value.bytes }
        public mutating func appendInterpolation(_ value: String) { appendLiteral(value) }
        public mutating func appendInterpolation(_ value: some BinaryInteger) { appendLiteral(String(value)) }
    }

    @inlinable public init(stringLiteral value: String) { self.init(value) }
    public init(stringInterpolation: StringInterpolation) { self = stringInterpolation.bytes }
    public var description: String { text }
}

extension [Bytes] {
    public func joined(by separator: Bytes) -> Bytes {
        var result = Bytes()
        for (index, piece) in enumerated() {
            if index > 0 { result += separator }
            result += piece
        }
        return result
    }
}
