import Model
import Platform
import SQLite
import Text

/// A song's row in `songs_fts`. Making one takes time, so scans do it before they take the write lock.
public struct SongWords: Sendable {
    let artist: SQLText
    let title: SQLText
    let album: SQLText
    let albumArtist: SQLText
    let credits: SQLText
    let genre: SQLText

    public init(_ tags: Tags) {
        artist = Self.tokens(of: tags.values(.artist))
        title = Self.tokens(of: tags.values(.title))
        album = Self.tokens(of: tags.values(.album))
        albumArtist = Self.tokens(of: tags.values(.albumArtist))
        credits = Self.tokens(of: tags.values(.composer) + tags.values(.performer))
        // A genre is no whole field, or all of its songs would rank above a title with that word.
        genre = SQLText(SearchText.tokens(of: tags.values(.genre).flatMap(Word.split)))
    }

    /// Each value's words, followed by the token that stands for the whole value.
    private static func tokens(of values: [Bytes]) -> SQLText {
        var text = Bytes()
        for value in values {
            let words = Word.split(value)
            text += SearchText.tokens(of: words)
            text += SearchText.wholeFieldToken(of: words)
            text.append(UInt8(ascii: " "))
        }
        return SQLText(text)
    }
}
