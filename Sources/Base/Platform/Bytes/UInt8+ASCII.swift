/// A byte as an ASCII character. Each test subtracts with wrapping, so that one comparison checks a whole range.
extension UInt8 {
    /// The bit that is set in a lower-case letter and clear in its capital.
    @inlinable static var lowerCaseBit: UInt8 { 0x20 }
    @inlinable static var letterCount: UInt8 { 26 }

    /// The character for a number from 0 to 9.
    @inlinable @inline(__always) init(digit: UInt) { self = UInt8(ascii: "0") &+ UInt8(truncatingIfNeeded: digit) }

    @inlinable public static func == (byte: UInt8, scalar: Unicode.Scalar) -> Bool { byte == scalar.value }
    @inlinable public static func != (byte: UInt8, scalar: Unicode.Scalar) -> Bool { byte != scalar.value }

    @inlinable var isASCII: Bool { self < 0x80 }
    @inlinable public var isDigit: Bool { self &- UInt8(ascii: "0") < 10 }
    @inlinable public var isLetter: Bool { (self | Self.lowerCaseBit).isLowerCaseLetter }
    @inlinable public var isLowerCaseLetter: Bool { self &- UInt8(ascii: "a") < Self.letterCount }
    @inlinable var isCapital: Bool { self &- UInt8(ascii: "A") < Self.letterCount }
    /// Whether this is a space or comes before it, as a tab, a line break and zero do.
    @inlinable public var isSpaceOrControl: Bool { self <= UInt8(ascii: " ") }

    @inlinable public var lowercasedASCII: UInt8 { isCapital ? self | Self.lowerCaseBit : self }
}
