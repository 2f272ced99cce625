import Platform
import Text

/// The one place where users' text becomes FTS5 syntax.
enum FullText {
    /// The text as one phrase, in which no character has a special meaning.
    static func quoted(_ text: Bytes) -> Bytes {
        let escaped = text.pieces(between: "\"").joined(by: "\"\"")
        return "\"\(escaped)\""
    }

    /// A query for the word or one of its alternatives.
    /// A punctuated word matches both without its punctuation and as its parts in a row.
    static func query(for word: Word, asPrefix: Bool, or alternatives: [Bytes] = []) -> Bytes {
        let partsInARow = word.parts.joined(by: " ")
        let isPunctuated = !word.isUnspaced && word.parts.count != 1
        let forms = isPunctuated ? [word.joined, partsInARow] : [partsInARow]
        let wildcard: Bytes = asPrefix ? "*" : ""
        let phrases = forms.map { quoted($0) + wildcard } + alternatives.map(quoted)
        return "(\(phrases.joined(by: " OR ")))"
    }

    /// The same for a prefix, in a table that keeps no positions. There the word's parts may stand anywhere.
    static func queryWithoutOrder(for word: Word) -> Bytes {
        "(\(quoted(word.joined))* OR (\(word.parts.map(quoted).joined(by: " AND "))*))"
    }
}
