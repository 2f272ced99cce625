/// Numbers in decimal text.
extension Bytes {
    /// The length of `Int.min` with its sign.
    private static let longestInteger: Int = 20
    private static let longestNumber: Int = 64
    private static let leadingIntegerLimit: Int = 1 << 40

    /// The whole number that this spells, with an optional sign.
    public var integer: Int? { count <= Self.longestInteger ? Int(text) : nil }

    /// The finite number that this spells.
    public var number: Double? {
        guard count <= Self.longestNumber, let value = Double(text), value.isFinite else { return nil }
        return value
    }

    /// The number that the leading digits spell, capped far below `Int.max`.
    public var leadingInteger: Int? {
        let digits = array.prefix { $0.isDigit }
        guard !digits.isEmpty else { return nil }
        return digits.reduce(0) { number, digit in
            Swift.min(number * 10 + Int(digit - UInt8(ascii: "0")), Self.leadingIntegerLimit)
        }
    }
}
