import Platform
import Text

/// The words by which ranked search knows a song or a path.
public enum SearchText {
    public static let tags: [Tag] = [.artist, .title, .album, .albumArtist]
    public static let tagSet: TagSet = TagSet(tags: tags)

    /// More words than this add nothing to a search but work.
    private static let wordLimit: Int = 16

    public static func words(ofQuery text: Bytes) -> [Word] { Array(Word.split(text.first(512)).prefix(wordLimit)) }

    /// Each word's parts and, where there are several, the word without its punctuation.
    public static func tokens(of words: [Word]) -> Bytes {
        var tokens = Bytes()
        for word in words {
            for part in word.parts.count > 1 && !word.isUnspaced ? word.parts + [word.joined] : word.parts {
                tokens += part
                tokens.append(0x20)
            }
        }
        return tokens
    }

    /// One token that stands for exactly these words, however they are punctuated. No real word starts with `§`.
    public static func wholeFieldToken(of words: [Word]) -> Bytes {
        var letters = Bytes()
        for word in words { for part in word.parts { letters += part } }
        return "§" + Bytes(String(UInt(bitPattern: StableHash(of: letters).value) >> 23, radix: 36))
    }

    /// Whether each word of `query` starts a word of the song.
    static func song(_ tags: Tags, hasWordsOf query: Bytes) -> Bool {
        let text = Self.tags.flatMap(tags.values).reduce(" " as Bytes) { $0 + tokens(of: Word.split($1)) }
        let words = words(ofQuery: query)
        return !words.isEmpty
            && words.allSatisfy { text.includes(" " + $0.joined) || text.includes(" " + $0.parts.joined(by: " ")) }
    }
}
