import Platform
import Text

/// The words by which ranked search knows a song or a path.
public enum SearchText {
    /// The tags that are searched.
    public static let tags: [Tag] = mainTags.tags + [.composer, .performer, .genre]
    /// Those that weigh most.
    public static let mainTags: TagSet = TagSet(tags: [.artist, .title, .album, .albumArtist])

    /// The most words and bytes of a query that count. More add nothing to a search but work.
    private static let wordLimit: Int = 16
    private static let byteLimit: Int = 512

    public static func words(ofQuery text: Bytes) -> [Word] {
        Array(Word.split(text.first(byteLimit)).prefix(wordLimit))
    }

    /// Whether each word of `query` starts a word of the song.
    static func song(_ tags: Tags, hasWordsOf query: Bytes) -> Bool {
        var tokens = Tokens()
        for value in Self.tags.flatMap(tags.values) { tokens.add(value) }
        let words = words(ofQuery: query)
        return !words.isEmpty && words.allSatisfy(tokens.haveStart)
    }
}
