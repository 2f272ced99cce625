import Model
import Platform
import PlaylistFormats
import Testing
import Text

@Suite struct M3UDocumentTests {
    @Test(
        arguments: [
            "", "a.flac\nb.flac\n", "\u{FEFF}#EXTM3U\r\n#EXTINF:1,A\r\n a.flac \r\n",
            "# top\n\na\n\n# note\nb\n# end\n",
        ] as [Bytes])
    func anUntouchedFileIsWrittenBackAsItWas(content: Bytes) throws {
        #expect(try M3UDocument(content).content == content)
    }

    @Test func aStrayZeroDoesNotTurnTheFileIntoUTF16() throws {
        var document = try M3UDocument("\0")
        document.entries.append(M3UEntry(location: "a.flac"))
        #expect(try M3UDocument(document.content).entries.map { $0.item(text: TextDecoder()).location } == ["a.flac"])
    }

    @Test func notesMoveWithTheirEntryAndTheHeaderStays() throws {
        var document = try M3UDocument("#EXTM3U\n#EXTINF:61,One, two\na\n# note\nb\n# end")
        #expect(document.entries.map { $0.item(text: TextDecoder()).tags[.name] } == ["One, two", nil])
        #expect(document.entries.map { $0.item(text: TextDecoder()).duration?.wholeSeconds } == [61, nil])
        document.entries.swapAt(0, 1)
        #expect(document.content == "#EXTM3U\n# note\nb\n#EXTINF:61,One, two\na\n# end\n")
    }

    @Test(arguments: ["#1 Hits/a.flac", " a.flac", "a.flac ", "Café/東京.flac"] as [Bytes])
    func awkwardNamesSurvive(name: Bytes) throws {
        var document = M3UDocument()
        document.entries.append(M3UEntry(location: name))
        #expect(
            try M3UDocument(document.content).entries.map {
                FilePath($0.item(text: TextDecoder()).location).normalized?.bytes
            } == [name])
    }
}
