import Model
import Platform
import SQLite

/// A song's row in `songs_fts`. Making one takes time, so scans do it before they take the write lock.
public final class SongWords: Sendable {
    let artist: SQLText
    let title: SQLText
    let album: SQLText
    let albumArtist: SQLText
    let credits: SQLText
    let genre: SQLText

    public init(_ tags: Tags) {
        let packed = tags.packed.array
        var tokens = Tokens()
        /// Each value's words, followed by the token that stands for the whole value.
        func column(_ first: Tag, _ second: Tag? = nil) -> SQLText {
            Tags.walk(packed.span) { raw, range in
                guard raw == first.rawValue || raw == second?.rawValue else { return }
                tokens.add(packed.span.extracting(range))
                // A genre is no whole field, or all of its songs would rank above a title with that word.
                if first != .genre { tokens.addWholeField() }
            }
            return SQLText(tokens.take())
        }
        artist = column(.artist)
        title = column(.title)
        album = column(.album)
        albumArtist = column(.albumArtist)
        credits = column(.composer, .performer)
        genre = column(.genre)
    }
}
