import Platform

/// The encodings of Unicode. `TextEncoding` has the others.
extension Bytes {
    /// The mark in UTF-8.
    public static let byteOrderMark: Bytes = "\u{FEFF}"

    private static let utf16Mark: Int = 0xFEFF
    /// The mark as it reads in the wrong byte order.
    private static let swappedUTF16Mark: Int = 0xFFFE

    public var isValidUTF8: Bool { isASCII || String(validating: array, as: UTF8.self) != nil }

    /// The text read as UTF-16. A byte-order mark overrides `isBigEndian`, also in mid-text, where ID3 lists put one
    /// before each value.
    public func fromUTF16(isBigEndian: Bool) -> Bytes {
        var isBigEndian = isBigEndian
        var units: [UInt16] = []
        for offset in stride(from: 0, to: count - 1, by: 2) {
            let unit = isBigEndian ? bigEndian(at: offset, width: 2) : littleEndian(at: offset, width: 2)
            switch unit {
            case Self.utf16Mark: break
            case Self.swappedUTF16Mark: isBigEndian.toggle()
            default: units.append(UInt16(unit))
            }
        }
        return Bytes(String(decoding: units, as: UTF16.self))
    }

    /// Whether a text file is in UTF-16, judged by its first two bytes.
    public var startsAsUTF16: Bool {
        let unit = bigEndian(at: 0, width: 2)
        let isMark = unit == Self.utf16Mark || unit == Self.swappedUTF16Mark
        let isWideASCII = count >= 2 && (self[0] == 0) != (self[1] == 0)
        return isMark || isWideASCII
    }
}
