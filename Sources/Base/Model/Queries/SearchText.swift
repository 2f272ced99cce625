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
    /// How much of a hash a whole-field token keeps: these many bits fit in eight digits of base 36.
    private static let hashBits: Int = 41

    public static func words(ofQuery text: Bytes) -> [Word] {
        Array(Word.split(text.first(byteLimit)).prefix(wordLimit))
    }

    /// Each word's parts and, where there are several, the word without its punctuation. A space follows each token.
    public static func tokens(of words: [Word]) -> Bytes {
        var tokens = Bytes()
        func append(_ token: Bytes) {
            tokens += token
            tokens.append(UInt8(ascii: " "))
        }
        for word in words {
            for part in word.parts { append(part) }
            let isPunctuated = word.parts.count > 1 && !word.isUnspaced
            if isPunctuated { append(word.joined) }
        }
        return tokens
    }

    /// One token that stands for exactly these words, however they are punctuated. No real word starts with `§`.
    public static func wholeFieldToken(of words: [Word]) -> Bytes {
        var letters = Bytes()
        for word in words {
            for part in word.parts { letters += part }
        }
        let shortHash = UInt(bitPattern: StableHash(of: letters).value) >> (UInt.bitWidth - hashBits)
        return "§" + Bytes(String(shortHash, radix: 36))
    }

    /// Whether each word of `query` starts a word of the song.
    static func song(_ tags: Tags, hasWordsOf query: Bytes) -> Bool {
        var songTokens: Bytes = " "
        for value in Self.tags.flatMap(tags.values) { songTokens += tokens(of: Word.split(value)) }
        func startsAToken(_ text: Bytes) -> Bool { songTokens.includes(" " + text) }

        let words = words(ofQuery: query)
        guard !words.isEmpty else { return false }
        return words.allSatisfy { startsAToken($0.joined) || startsAToken($0.parts.joined(by: " ")) }
    }
}
