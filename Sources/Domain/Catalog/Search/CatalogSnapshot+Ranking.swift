import Model
import Platform
import Repositories
import Text

/// Search by words. Its results come in three tiers: whole fields, then whole words, then prefixes.
/// Within a tier, they are ordered by their bm25 score.
extension CatalogSnapshot {
    /// How many of a tier are scored for a window near the top. A short prefix matches a fifth of the library,
    /// and bm25 favours songs with little text, so the shortest are scored first, and the others only if needed.
    private static let shortlistLength: Int = 400

    var wordIndex: WordRepository { WordRepository(database) }

    /// An empty answer would be taken for a true one.
    func requireWordIndex() throws {
        guard try wordIndex.isFilled() else {
            throw Failure(.busyUpdating, "The search by words is being rebuilt after an upgrade; try again shortly")
        }
    }

    /// The songs that have the words and pass `others`, best first. With a `limit`, it may stop once it has that many.
    func rank(_ text: Bytes, correctingTypos: Bool, others: Filter, limit: Int?) throws -> Selection {
        let table = try columnTable()
        var ranked: [SongRow] = []
        var seen = RowSet(rowCount: table.rowCount)
        for tier in try tiers(for: text, correctingTypos: correctingTypos) {
            let newRows = table.rows(of: try wordIndex.songs(matching: tier)).filter { seen.insert($0) }
            let matching = try narrow(newRows, by: others, in: table)
            let batches = limit == nil ? [matching] : try shortlistAndRest(of: matching, in: table)
            for batch in batches {
                ranked += table.rows(of: try wordIndex.rank(batch.map(table.songID), by: tier))
                if let limit, ranked.count >= limit { return Selection(table: table, rows: ranked) }
            }
        }
        return Selection(table: table, rows: ranked)
    }

    /// All that `rank` would return, in no order.
    func songs(withWordsOf text: Bytes) throws -> [SongID] {
        try tiers(for: text, correctingTypos: true).flatMap(wordIndex.songs)
    }

    /// The rows with the least text, and then the others if there are any.
    private func shortlistAndRest(of rows: [SongRow], in table: ColumnTable) throws -> [[SongRow]] {
        guard rows.count > Self.shortlistLength else { return [rows] }
        let lengths = try table.numbers(.searchTextLength)
        let shortestFirst = Selection(table: table, rows: rows).sorted { lengths[Int($0)] }
        return [Array(shortestFirst[..<Self.shortlistLength]), Array(shortestFirst[Self.shortlistLength...])]
    }

    private func tiers(for text: Bytes, correctingTypos: Bool) throws -> [WordQuery] {
        let words = SearchText.words(ofQuery: text)
        guard !words.isEmpty else { return [] }
        try requireWordIndex()
        let corrector = TypoCorrector(index: wordIndex)
        let corrections = try words.map { correctingTypos ? try corrector.corrections(of: $0) : [] }
        let likeliestWords = zip(words, corrections).flatMap { word, corrections in
            corrections.first.map(Word.split) ?? [word]
        }
        return [
            WordQuery(wholeField: likeliestWords),
            WordQuery(words, asPrefixes: false, alternatives: corrections),
            WordQuery(words, asPrefixes: true, alternatives: corrections),
        ]
    }
}
