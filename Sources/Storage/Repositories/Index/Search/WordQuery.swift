import Model
import Platform
import SQLite
import Text

/// A search of the tags in `SearchText.tags`.
public struct WordQuery: Sendable {
    let text: SQLText

    /// Finds the songs in which one of those tags, other than the genre, is just these words.
    public init(wholeField words: [Word]) {
        var tokens = Tokens()
        tokens.add(words)
        _ = tokens.take()
        tokens.addWholeField()
        text = SQLText(FullText.quoted(tokens.text))
    }

    /// Finds the songs that have each word, or one of its alternatives, in any of those tags.
    public init(_ words: [Word], asPrefixes: Bool, alternatives: [[Bytes]]) {
        let terms = zip(words, alternatives).map { FullText.query(for: $0, asPrefix: asPrefixes, or: $1) }
        text = SQLText(terms.joined(by: " AND "))
    }
}
