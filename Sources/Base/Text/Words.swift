import CICU
import Platform

/// What stands between two spaces, folded and split at its punctuation: `AC/DC` has the parts `ac` and `dc`.
public struct Word: Sendable {
    public let parts: [Bytes]
    /// Chinese, Japanese and Thai are written without spaces, so each character is a part.
    public let isUnspaced: Bool

    public var joined: Bytes { parts.joined(by: "") }

    public static func split(_ text: Bytes) -> [Word] {
        var words: [Word] = []
        var (parts, part, isUnspaced): ([Bytes], Bytes, Bool) = ([], Bytes(), false)
        func endPart() {
            if !part.isEmpty { parts.append(part) }
            part = Bytes()
        }
        func endWord() {
            endPart()
            if !parts.isEmpty { words.append(Word(parts: parts, isUnspaced: isUnspaced)) }
            parts = []
        }
        var scalars = Folding.forgiving.apply(to: text).array.makeIterator()
        var decoder = UTF8()
        while case .scalarValue(let scalar) = decoder.decode(&scalars) {
            if scalar.value <= 0x20 {
                endWord()
            } else if !isPartOfWord(scalar) {
                endPart()
            } else {
                if isUnspaced != isWrittenWithoutSpaces(scalar) {
                    endWord()
                    isUnspaced.toggle()
                }
                if scalar.isASCII { part.append(UInt8(ascii: scalar)) } else { part.array += scalar.utf8 }
                if isUnspaced { endPart() }
            }
        }
        endWord()
        return words
    }

    private static func isPartOfWord(_ scalar: Unicode.Scalar) -> Bool {
        guard scalar.isASCII else { return icu_is_part_of_word(Int32(scalar.value)) != 0 }
        return UInt8(ascii: scalar).isLetter || UInt8(ascii: scalar).isDigit
    }

    private static func isWrittenWithoutSpaces(_ scalar: Unicode.Scalar) -> Bool {
        switch scalar.value {
        case 0xE00...0xEFF, 0x3005...0x30FF, 0x3400...0x9FFF, 0xAC00...0xD7AF, 0x20000...0x323AF: true
        default: false
        }
    }
}

/// The fewest insertions, deletions, substitutions and swaps of neighbours that turn one text into the other.
public func editDistance(_ first: Bytes, _ second: Bytes) -> Int {
    let (left, right) = (Array(first.text.unicodeScalars), Array(second.text.unicodeScalars))
    var (older, previous): ([Int], [Int]) = ([], Array(0...right.count))
    for row in left.indices {
        var current = [row + 1]
        for column in right.indices {
            let substitution = previous[column] + (left[row] == right[column] ? 0 : 1)
            var best = min(substitution, previous[column + 1] + 1, current[column] + 1)
            if row > 0, column > 0, left[row] == right[column - 1], left[row - 1] == right[column] {
                best = min(best, older[column - 1] + 1)
            }
            current.append(best)
        }
        (older, previous) = (previous, current)
    }
    return previous[right.count]
}
