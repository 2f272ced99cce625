import CICU
import Platform

/// Turning the encodings that tags and text files come in into UTF-8.
extension Bytes {
    /// The mark in UTF-8.
    public static let byteOrderMark: Bytes = "\u{FEFF}"

    private static let utf16Mark: Int = 0xFEFF
    /// The mark as it reads in the wrong byte order.
    private static let swappedUTF16Mark: Int = 0xFFFE
    /// The bytes to which Windows-1252 gives no character.
    private static let gapsInWindows1252: [UInt8] = [0x81, 0x8D, 0x8F, 0x90, 0x9D]

    public var isValidUTF8: Bool { isASCII || String(validating: array, as: UTF8.self) != nil }

    /// The text read as UTF-8 if it is that, and else as Windows-1252.
    public var fromUnknownEncoding: Bytes { isValidUTF8 ? self : fromWindows1252 }

    /// The text read as Windows-1252, which also reads ISO 8859-1 as its writers meant it.
    ///
    /// A byte without a character becomes a space, where ICU would give a control character. That must stay so, since
    /// song identities store a hash of the tags.
    private var fromWindows1252: Bytes {
        let text = array.map { Self.gapsInWindows1252.contains($0) ? UInt8(ascii: " ") : $0 }
        let mostBytesPerCharacter = 3
        var utf8 = [UInt8](repeating: 0, count: count * mostBytesPerCharacter)
        let length = icu_from_windows_1252(text, Int32(clamping: count), &utf8, Int32(clamping: utf8.count))
        return Bytes(utf8.prefix(Int(length)))
    }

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
