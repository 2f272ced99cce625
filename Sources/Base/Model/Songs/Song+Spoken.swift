import Platform
import Text

extension Song {
    /// How genres and folders of spoken audio are called, without case, accents and spaces.
    private static let spokenNames: Set<Bytes> = [
        "audiobook", "audiobooks", "podcast", "podcasts", "horbuch", "horbucher", "hoerbuch", "horspiel", "horspiele",
        "livreaudio", "livresaudio", "audiolibro", "audiolibros", "audiolibri", "luisterboek", "ljudbok", "spokenword",
        "booksspoken",
    ]

    /// Whether it is an audiobook or a podcast, as its tags, its suffix or one of its folders say.
    public var isSpoken: Bool {
        if tags.marks.contains(.spoken) || fileURI.fileSuffix == "m4b" { return true }
        let names = (tags.values(.genre) + [uri.parent.bytes]).flatMap {
            $0.array.split(whereSeparator: "/;,".utf8.contains)
        }.map { Bytes($0) }
        return names.contains { Self.spokenNames.contains(Word.split($0).map(\.joined).joined(by: "")) }
    }
}
