import Platform
import Text

/// What follows the colon in a line of an equaliser's file, in lower case.
struct EqualizerParameters {
    /// No band lies this high, so a larger number was not written with a mark for thousands.
    private static let highestHertz: Double = 48000

    /// A unit is a word of its own, even where no space comes before it.
    private(set) var words: [Bytes] = []

    init(_ text: Bytes) {
        var word = Bytes()
        for byte in Self.plain(text) + " " {
            let startsUnit = byte.isLetter && word.last?.isDigit == true && byte != "e"
            if byte.isSpaceOrControl || startsUnit, !word.isEmpty { words.append(exchange(&word, with: Bytes())) }
            if !byte.isSpaceOrControl { word.append(byte) }
        }
    }

    var leadingNumber: Double? { number(at: 0) }

    /// Whether each gain in a list such as `20 0; 40 0` is zero.
    var isFlatGraph: Bool {
        words.joined(by: " ").pieces(between: ";").allSatisfy { point in
            point.trimmed.isEmpty || point.trimmed.cut(at: " ")?.after.number == 0
        }
    }

    /// Whether a list such as `L=L R=R` leaves every channel where it is.
    var isCopyInPlace: Bool { words.allSatisfy { word in word.cut(at: "=").map { $0.before == $0.after } ?? false } }

    /// It may have a decimal comma.
    func number(at index: Int) -> Double? { word(at: index).replacing(",", with: ".").number }

    /// Empty past the end.
    func word(at index: Int) -> Bytes { words.indices.contains(index) ? words[index] : Bytes() }

    /// Nil if the name is absent, and NaN if no number follows it.
    func number(after name: Bytes) -> Double? { words.lastIndex(of: name).map { number(at: $0 + 1) ?? .nan } }

    /// The value of `Fc`. REW marks thousands as the user's country does: `1,250`, `1.250`, `1 250` or `1'250.5`.
    var hertz: Double? {
        guard let start = words.firstIndex(of: "fc").map({ $0 + 1 }) else { return nil }
        let parts = words[start...].prefix { $0.first?.isDigit == true }
        let written = Bytes(Array(parts).joined(by: "").filter { $0 != "'" }).replacing(",", with: ".")
        var groups = written.pieces(between: ".")
        if groups.count == 3 { groups = [groups[0] + groups[1], groups[2]] }
        guard let number = groups.joined(by: ".").number else { return nil }
        let hasMarkForThousands = groups.count == 2 && groups[1].count == 3 && number * 1000 <= Self.highestHertz
        return hasMarkForThousands || word(at: start + parts.count) == "khz" ? number * 1000 : number
    }

    /// The text with a typographer's minus and spaces as those of ASCII.
    private static func plain(_ text: Bytes) -> Bytes {
        guard !text.isASCII else { return text }
        let scalars = TextDecoder().decode(text).text.unicodeScalars.map { scalar -> Unicode.Scalar in
            if scalar == "\u{2212}" || scalar == "\u{2013}" { return "-" }
            if scalar == "\u{2019}" { return "'" }
            return scalar.properties.isWhitespace ? " " : scalar
        }
        return Bytes(String(String.UnicodeScalarView(scalars)))
    }
}
