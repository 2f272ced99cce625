import Model
import Platform
import Repositories
import Text

/// Search by words: whole fields first, then whole words, then prefixes, and within each of these by bm25.
extension CatalogSnapshot {
    /// How many of a tier are scored for a window near the top. A short prefix matches a fifth of the library,
    /// and bm25 favours songs with little text, so the shortest are scored first and the others only if they are needed.
    private static let shortlistLength: Int = 400
    /// In shorter words, one slip leads to too many other words.
    private static let shortestForgivenWord: Int = 5

    /// The songs that have the words and pass `others`, best first. With a `limit`, at least that many, if there are.
    func rank(_ text: Bytes, forgivingSlips: Bool, others: Filter, limit: Int?) throws -> Selection {
        let (table, index) = (try columnTable(), WordRepository(database))
        var (ranked, isSeen): ([SongRow], [Bool]) = ([], [Bool](repeating: false, count: table.rowCount))
        for tier in try tiers(for: text, forgivingSlips: forgivingSlips) {
            let unseen = table.rows(of: try index.songs(matching: tier)).filter { !isSeen[Int($0)] }
            for row in unseen { isSeen[Int(row)] = true }
            var groups = [try narrow(unseen, by: others, in: table)]
            if limit != nil, groups[0].count > Self.shortlistLength {
                let lengths = try table.numbers(.searchTextLength)
                var pairs = groups[0].map { UInt64(lengths[Int($0)]) << 32 | UInt64($0) }
                pairs.sortByHighHalf(from: 0)
                let shortestFirst = pairs.map { SongRow(truncatingIfNeeded: $0) }
                groups = [Array(shortestFirst[..<Self.shortlistLength]), Array(shortestFirst[Self.shortlistLength...])]
            }
            for group in groups where !group.isEmpty {
                ranked += table.rows(of: try index.rank(group.map(table.songID), by: tier))
                if let limit, ranked.count >= limit { return Selection(table: table, rows: ranked) }
            }
        }
        return Selection(table: table, rows: ranked)
    }

    /// All that `rank` would return, in no order.
    func songs(withWordsOf text: Bytes) throws -> [SongID] {
        try tiers(for: text, forgivingSlips: true).flatMap(WordRepository(database).songs)
    }

    private func tiers(for text: Bytes, forgivingSlips: Bool) throws -> [WordQuery] {
        let words = SearchText.words(ofQuery: text)
        guard !words.isEmpty else { return [] }
        let corrections = try words.map { forgivingSlips ? try self.corrections(of: $0) : [] }
        let corrected = zip(words, corrections).flatMap { word, corrections in
            corrections.first.map(Word.split) ?? [word]
        }
        return [
            WordQuery(wholeField: corrected), WordQuery(words, asPrefixes: false, alternatives: corrections),
            WordQuery(words, asPrefixes: true, alternatives: corrections),
        ]
    }

    /// The known words one slip away from a word that starts none, the commonest first.
    private func corrections(of word: Word) throws -> [Bytes] {
        let (index, typed) = (WordRepository(database), word.joined)
        let letters = Array(typed.text.unicodeScalars)
        guard letters.count >= Self.shortestForgivenWord, !word.isUnspaced,
            try !index.hasSong(matching: WordQuery([word], asPrefixes: true, alternatives: [[]]))
        else { return [] }
        func spelled(_ letters: some Sequence<Unicode.Scalar>) -> Bytes {
            Bytes(String(String.UnicodeScalarView(letters)))
        }

        // A slip after the second letter leaves a prefix to look under. One before it can only be tried out.
        var found = try index.words(startingWith: spelled(letters[..<2])).filter {
            abs($0.word.count - typed.count) <= 4 && editDistance($0.word, typed) == 1
        }
        let scripts: [ClosedRange<UInt32>] = [0x61...0x7A, 0x3B1...0x3C9, 0x430...0x44F]
        let alphabet = scripts.filter { $0.contains(letters[2].value) }.joined().compactMap(Unicode.Scalar.init)
        var guesses: Set<Bytes> = []
        for place in 0..<2 {
            let (before, after) = (letters[..<place], letters[(place + 1)...])
            guesses.insert(spelled(before + after))
            guesses.insert(spelled(before + [letters[place + 1], letters[place]] + after.dropFirst()))
            for letter in alphabet {
                guesses.formUnion([
                    spelled(before + [letter] + after), spelled(before + [letter, letters[place]] + after),
                ])
            }
        }
        found += try guesses.subtracting(found.map(\.word)).compactMap { guess in
            try index.songCount(ofWord: guess).map { (guess, $0) }
        }
        return found.sorted { ($1.songCount, $0.word) < ($0.songCount, $1.word) }.prefix(8).map(\.word)
    }

    /// Folders and files whose paths have the words. Each comes before its contents, which also match.
    public func searchPaths(_ text: Bytes, window: Range<Int>) throws -> [PathMatch] {
        let matches = try PathRepository(database).search(SearchText.words(ofQuery: text))
        let folders = Set(matches.lazy.filter(\.isFolder).map(\.uri))
        let (outermost, contents) = (
            matches.filter { !folders.contains($0.uri.parent) }, matches.filter { folders.contains($0.uri.parent) }
        )
        let ordered = outermost.filter(\.isFolder) + outermost.filter { !$0.isFolder }
        return Array(
            (ordered.count >= window.upperBound ? ordered : ordered + contents.sorted { $0.uri < $1.uri }).within(
                window))
    }
}
