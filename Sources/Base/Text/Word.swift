import CICU
import Platform

/// What stands between two spaces, folded and split at its punctuation: `AC/DC` has the parts `ac` and `dc`.
public struct Word: Sendable {
    public let parts: [Bytes]
    /// Whether it is in a script such as Chinese, Japanese or Thai. These have no spaces, so each character is a part.
    public let isUnspaced: Bool

    /// The word without its punctuation.
    public var joined: Bytes { parts.joined(by: "") }

    /// The words of a text, in order.
    public static func split(_ text: Bytes) -> [Word] {
        var splitter = WordSplitter()
        var bytes = Folding.forgiving.apply(to: text).array.makeIterator()
        var decoder = UTF8()
        while case .scalarValue(let scalar) = decoder.decode(&bytes) { splitter.take(scalar) }
        splitter.endWord()
        return splitter.words
    }
}

/// Gathers characters into parts, and parts into words.
private struct WordSplitter {
    private(set) var words: [Word] = []
    private var parts: [Bytes] = []
    private var part: Bytes = Bytes()
    private var isUnspaced: Bool = false

    mutating func take(_ scalar: Unicode.Scalar) {
        let isSpaceOrControl = scalar <= " "
        guard !isSpaceOrControl else { return endWord() }
        guard Self.isPartOfWord(scalar) else { return endPart() }
        let changesScript = isUnspaced != Self.isWrittenWithoutSpaces(scalar)
        if changesScript {
            endWord()
            isUnspaced.toggle()
        }
        if scalar.isASCII { part.append(UInt8(ascii: scalar)) } else { part.array += scalar.utf8 }
        if isUnspaced { endPart() }
    }

    mutating func endWord() {
        endPart()
        if !parts.isEmpty { words.append(Word(parts: parts, isUnspaced: isUnspaced)) }
        parts = []
    }

    private mutating func endPart() {
        if !part.isEmpty { parts.append(part) }
        part = Bytes()
    }

    private static func isPartOfWord(_ scalar: Unicode.Scalar) -> Bool {
        guard scalar.isASCII else { return icu_is_part_of_word(Int32(scalar.value)) != 0 }
        return UInt8(ascii: scalar).isLetter || UInt8(ascii: scalar).isDigit
    }

    private static func isWrittenWithoutSpaces(_ scalar: Unicode.Scalar) -> Bool {
        switch scalar.value {
        case 0xE00...0xEFF: true  // Thai and Lao
        case 0x3005...0x30FF: true  // Ideographic marks and kana
        case 0x3400...0x9FFF, 0x20000...0x323AF: true  // Han
        case 0xAC00...0xD7AF: true  // Hangul
        default: false
        }
    }
}
