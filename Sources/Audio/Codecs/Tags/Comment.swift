import Platform

/// A named text in a file's tags, such as a Vorbis comment, an ID3 `TXXX` frame or an APE item.
struct Comment: Equatable {
    /// In the letter case that the file has.
    let key: Bytes
    let value: Bytes

    /// The key, in lower case, of a cue sheet that is kept inside its audio file.
    static let cueSheetKey: Bytes = "cuesheet"
    private static let lyricsKeys: Set<Bytes> = ["lyrics", "syncedlyrics", "unsyncedlyrics", "unsynced lyrics", "uslt"]

    /// A key may end in a language, as `lyrics-eng` does.
    var holdsLyrics: Bool { Self.lyricsKeys.contains((key.cut(at: "-")?.before ?? key).lowercasedASCII) }
}
