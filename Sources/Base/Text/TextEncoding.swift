import CICU
import Platform

/// An encoding in which ASCII is itself, such as Windows-1251 or Shift_JIS.
public struct TextEncoding: Sendable {
    public static let windows1252: TextEncoding = TextEncoding(name: "windows-1252", identifier: "ibm-5348_P100-1997")
    /// Those who name one of these write Windows-1252, which has more characters.
    private static let subsetsOfWindows1252: [Bytes] = ["ISO-8859-1", "US-ASCII"]
    private static let mostBytesPerByte: Int = 4
    private static let chosenLegacy: Locked<TextEncoding> = Locked(.windows1252)

    /// The setting `legacy_encoding`. Like a locale it holds for the whole process, and is set once at the start.
    public static var legacy: TextEncoding {
        get { chosenLegacy.value }
        set { chosenLegacy.value = newValue }
    }

    /// As it was given.
    public let name: Bytes
    /// ICU's name, which is the same for all of its aliases.
    public let identifier: Bytes

    private init(name: Bytes, identifier: Bytes) {
        self.name = name
        self.identifier = identifier
    }

    /// Nil for a name that ICU does not know, and for an encoding such as UTF-16.
    public init?(named name: Bytes) {
        guard let identifier = name.trimmed.withCString(icu_encoding_name).map(Bytes.init(cString:)) else { return nil }
        let isSubset = Self.subsetsOfWindows1252.contains(identifier)
        self.init(name: name.trimmed, identifier: isSubset ? Self.windows1252.identifier : identifier)
        guard decode("a.") == "a." else { return nil }
    }

    public var isUTF8: Bool { identifier == "UTF-8" }

    /// The text in UTF-8. A byte without a character, for which ICU gives a control character, becomes a space.
    /// That must stay so, since song identities store a hash of the tags.
    public func decode(_ text: Bytes) -> Bytes {
        let scalars = Self.convert(text, from: identifier, to: "UTF-8").text.unicodeScalars
        let upperControls: ClosedRange<Unicode.Scalar> = "\u{80}"..."\u{9F}"
        return Bytes(String(String.UnicodeScalarView(scalars.lazy.map { upperControls.contains($0) ? " " : $0 })))
    }

    /// Nil if this encoding lacks a character of the text.
    public func encode(_ text: Bytes) -> Bytes? {
        let encoded = Self.convert(text, from: "UTF-8", to: identifier)
        return decode(encoded) == text ? encoded : nil
    }

    private static func convert(_ text: Bytes, from source: Bytes, to target: Bytes) -> Bytes {
        var result = [UInt8](repeating: 0, count: text.count * mostBytesPerByte)
        let length = source.withCString { from in
            target.withCString {
                icu_convert(from, text.array, Int32(clamping: text.count), $0, &result, Int32(clamping: result.count))
            }
        }
        return Bytes(result.prefix(Int(length)))
    }
}
