import Model
import Platform
import Repositories
import Text

/// Finds the words of the library that a mistyped word may have meant.
/// A typo is one letter that is missing, added, wrong, or swapped with the next.
struct TypoCorrector {
    private typealias Letter = Unicode.Scalar

    /// In shorter words, one typo leads to too many other words.
    private static let shortestCorrectedWord: Int = 5
    private static let mostCorrections: Int = 8
    /// A typo after this many letters leaves a prefix to look under. One before it can only be tried out.
    private static let prefixLength: Int = 2
    /// One typo changes a word's length in UTF-8 by no more than this.
    private static let mostBytesPerLetter: Int = 4
    /// The letters that are tried out: a to z, alpha to omega, and the Cyrillic a to ya.
    private static let alphabets: [ClosedRange<UInt32>] = [0x61...0x7A, 0x3B1...0x3C9, 0x430...0x44F]

    let index: WordRepository

    /// The known words that are one typo away, the commonest first. A word that starts a known one has none.
    func corrections(of word: Word) throws -> [Bytes] {
        let typed = word.joined
        let letters = Array(typed.text.unicodeScalars)
        guard letters.count >= Self.shortestCorrectedWord, !word.isUnspaced else { return [] }
        let startsKnownWord = try index.hasSong(matching: WordQuery([word], asPrefixes: true, alternatives: [[]]))
        guard !startsKnownWord else { return [] }

        let prefix = Self.word(of: letters[..<Self.prefixLength])
        var terms = try index.terms(startingWith: prefix).filter { term in
            let isAboutAsLong = abs(term.word.count - typed.count) <= Self.mostBytesPerLetter
            return isAboutAsLong && editDistance(term.word, typed) == 1
        }
        let guesses = Self.variants(inPrefixOf: letters).subtracting(terms.map(\.word))
        terms += try guesses.compactMap(index.term)

        terms.sort { left, right in
            left.songCount == right.songCount ? left.word < right.word : left.songCount > right.songCount
        }
        return terms.prefix(Self.mostCorrections).map(\.word)
    }

    /// Every spelling that is one typo in the prefix away. The letter after the prefix tells which alphabet to try.
    private static func variants(inPrefixOf letters: [Letter]) -> Set<Bytes> {
        let alphabet = alphabets.filter { $0.contains(letters[prefixLength].value) }.joined().compactMap(Letter.init)
        var variants: Set<Bytes> = []
        for place in 0..<prefixLength {
            let before = letters[..<place]
            let typed = letters[place]
            let after = letters[(place + 1)...]
            let dropped = word(of: before + after)
            let swapped = word(of: before + [letters[place + 1], typed] + after.dropFirst())
            variants.formUnion([dropped, swapped])
            for letter in alphabet {
                let replaced = word(of: before + [letter] + after)
                let inserted = word(of: before + [letter, typed] + after)
                variants.formUnion([replaced, inserted])
            }
        }
        return variants
    }

    private static func word(of letters: some Sequence<Letter>) -> Bytes {
        Bytes(String(String.UnicodeScalarView(letters)))
    }
}
