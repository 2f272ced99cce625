import CICU
import Platform

/// How much of the difference between two texts a comparison overlooks.
/// Each level matches all that the one before does.
public enum Folding: Sendable {
    case exact
    /// MPD's `search`: Unicode case folding and compatibility forms, with punctuation made ASCII.
    case caseless
    /// Accents are ignored too.
    case forgiving

    /// Counts the changes to our own rules for folding and sorting.
    private static let revision: Int = 2
    /// The version of ICU's rules and ours.
    /// Folded text and sort keys that were stored under another version must be made again.
    public static let version: Int = Int(U_ICU_VERSION_MAJOR_NUM) * 100 + revision

    /// The form of a text in which the overlooked differences are gone.
    public func apply(to text: Bytes) -> Bytes {
        if self == .exact { return text }
        if text.isASCII { return text.lowercasedASCII }
        var folded = Bytes()
        folded.array.reserveCapacity(text.count)
        for scalar in Self.caseFolded(text) {
            if scalar.isASCII {
                folded.append(UInt8(ascii: scalar))
            } else if let plain = Self.punctuation[scalar] {
                folded.array += plain.utf8
            } else if self == .forgiving {
                Self.appendWithoutAccent(scalar, to: &folded)
            } else {
                folded.array += scalar.utf8
            }
        }
        return folded
    }

    private static func caseFolded(_ text: Bytes) -> [Unicode.Scalar] {
        let units = Array(text.text.utf16)
        // This guess is mostly enough. If it is not, ICU says how much it needs.
        var capacity = units.count + 16
        while true {
            var folded = [UInt16](repeating: 0, count: capacity)
            let count = Int(icu_fold(units, Int32(clamping: units.count), &folded, Int32(clamping: capacity)))
            if count <= capacity { return scalars(in: folded.prefix(max(0, count))) }
            capacity = count
        }
    }

    /// Making a `String` of them takes several times as long.
    private static func scalars(in units: ArraySlice<UInt16>) -> [Unicode.Scalar] {
        var scalars: [Unicode.Scalar] = []
        scalars.reserveCapacity(units.count)
        var unread = units.makeIterator()
        var codec = UTF16()
        while case .scalarValue(let scalar) = codec.decode(&unread) { scalars.append(scalar) }
        return scalars
    }

    /// Appends a scalar without its accent. It looks at that scalar alone, so a substring stays a substring.
    /// Only Latin and Greek letters, and ё, lose their marks: in kana, й, Hindi and Thai a mark makes another letter.
    private static func appendWithoutAccent(_ scalar: Unicode.Scalar, to folded: inout Bytes) {
        let combiningMarks: ClosedRange<UInt32> = 0x300...0x36F
        let latinAndGreek: ClosedRange<UInt32> = 0xC0...0x3FF
        let extendedLatinAndGreek: ClosedRange<UInt32> = 0x1E00...0x1FFF
        let cyrillicYo: UInt32 = 0x451
        switch scalar.value {
        case combiningMarks:
            return
        case latinAndGreek, extendedLatinAndGreek, cyrillicYo:
            let base = baseLetter(of: scalar)
            folded.array += (strokedLetters[base] ?? String(base)).utf8
        default:
            folded.array += scalar.utf8
        }
    }

    /// The first scalar of a letter's decomposition, or the letter itself if it has none.
    private static func baseLetter(of scalar: Unicode.Scalar) -> Unicode.Scalar {
        let capacity: Int32 = 8
        var parts = [UInt16](repeating: 0, count: Int(capacity))
        let count = icu_decompose(Int32(scalar.value), &parts, capacity)
        guard count > 0, let base = Unicode.Scalar(parts[0]) else { return scalar }
        return base
    }

    /// Letters whose mark is part of the glyph, so that Unicode has no decomposition for them.
    private static let strokedLetters: [Unicode.Scalar: String] = [
        "ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "ŧ": "t", "æ": "ae", "œ": "oe", "þ": "th",
    ]

    /// What ICU's Latin-ASCII transform makes of punctuation. Opening the transform itself costs megabytes.
    private static let punctuation: [Unicode.Scalar: String] = [
        "¡": "!", "¿": "?", "«": "<<", "»": ">>", "‹": "<", "›": ">", "‐": "-", "‒": "-", "–": "-", "—": "-",
        "―": "-", "‖": "||", "‘": "'", "’": "'", "‛": "'", "′": "'", "‚": ",", "„": ",,", "“": "\"", "”": "\"",
        "‟": "\"", "⁅": "[", "⁆": "]", "⁎": "*", "⦅": "((", "⦆": "))", "、": ",", "。": ".", "\u{3008}": "<",
        "\u{3009}": ">", "《": "<<", "》": ">>", "〔": "[", "〕": "]", "〘": "[", "〙": "]", "〚": "[", "〛": "]",
        "〝": "\"", "〞": "\"",
    ]
}
