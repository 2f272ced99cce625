import Model
import Platform
import Text

/// Ranked search in the names of albums or artists, by the words that the search for songs has.
struct NameIndex: Sendable {
    /// One name. Tokens have a space on either side.
    private struct Entry {
        let name: Bytes
        /// Its words, folded and without anything between them.
        let letters: Bytes
        let tokens: Bytes
        let tokensWithContext: Bytes
    }

    /// How well a name matches, the best first.
    private enum Tier: Comparable { case wholeName, wholeWords, startsOfWords, withContext }

    private let entries: [Entry]

    /// The context is further text that a search may name, such as an album's artist.
    init(_ names: [(name: Bytes, context: Bytes)]) {
        entries = names.map { name, context in
            let own = Tokens(of: name)
            let tokens = " " + own.text
            return Entry(
                name: name, letters: own.letters, tokens: tokens, tokensWithContext: tokens + Tokens(of: context).text)
        }
    }

    /// The places of the names that match, best first. Among equals, the shorter name comes first.
    func search(_ text: Bytes, corrector: TypoCorrector) throws -> [Int] {
        let words = SearchText.words(ofQuery: text)
        guard !words.isEmpty else { return entries.indices.filter { entries[$0].name.includes(text) } }
        let spellings: [[Bytes]] = try words.map { word in
            try [word.joined, word.parts.joined(by: " ")] + corrector.corrections(of: word)
        }
        let starts: [[Bytes]] = spellings.map { $0.map { " \($0)" } }
        let wholes: [[Bytes]] = spellings.map { $0.map { " \($0) " } }
        let letters = words.map(\.joined).joined(by: "")

        func tier(of entry: Entry) -> Tier? {
            func has(_ spellings: [[Bytes]], in tokens: Bytes) -> Bool {
                spellings.allSatisfy { $0.contains(where: tokens.includes) }
            }
            if entry.letters == letters { return .wholeName }
            guard has(starts, in: entry.tokensWithContext) else { return nil }
            if has(wholes, in: entry.tokens) { return .wholeWords }
            return has(starts, in: entry.tokens) ? .startsOfWords : .withContext
        }
        let matches = entries.enumerated().compactMap { place, entry in
            tier(of: entry).map { (tier: $0, length: entry.letters.count, place: place) }
        }
        return matches.sorted(by: <).map(\.place)
    }
}
