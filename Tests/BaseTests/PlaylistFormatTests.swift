import Model
import Platform
import PlaylistFormats
import Testing

struct PlaylistFormatTests {
    private static let tracks: Bytes = "<trackList><track><location>a%20b.mp3</location></track></trackList>"

    private func fault(inXSPF document: Bytes) -> String? {
        #expect(throws: Failure.self) { try PlaylistFormat.xspf.parse(document) }?.description
    }

    private func resolved(_ entry: Bytes, from address: URI) throws -> [Bytes] {
        try PlaylistFormat.m3u.parse(entry, from: address).map(\.location)
    }

    @Test(
        arguments: [
            "<playlist>\(tracks)</playlist>",
            "<playlist xmlns='http://xspf.org/ns/0/'>\(tracks)</playlist>",
            "\u{FEFF}\r\n\r\n <?xml version='1.0' encoding='UTF-16'?>\r\n<playlist>\(tracks)</playlist>\r\n\u{1A}",
            "<?xml version='1.0' encoding='windows-1252'?><playlist>\(tracks)</playlist>",
            "<!DOCTYPE playlist SYSTEM 'xspf.dtd'><playlist>\(tracks)</playlist>",
            "<x:playlist xmlns:x='urn:x'><x:track><x:location>a b.mp3</x:location></x:track></x:playlist>",
            "<playlist>\(tracks)<extension><track><location>no.mp3</location></track></extension></playlist>",
        ] as [Bytes])
    func xspfAsPeopleSaveIt(document: Bytes) throws {
        #expect(try PlaylistFormat.xspf.parse(document) == [PlaylistItem(location: "a b.mp3")])
    }

    @Test func theFieldsOfAnXSPFTrack() throws {
        let document: Bytes = """
            <playlist><title>List</title><trackList><track/><track>
              <extension><title>Not this</title></extension>
              <location> http://h/a%20b?x=1&amp;y=2 </location><location>second.mp3</location>
              <title>Bj&#246;rk
            <![CDATA[<live>]]></title><duration>61900</duration>
            </track></trackList></playlist>
            """
        let expected = PlaylistItem(location: "http://h/a%20b?x=1&y=2", title: "Björk <live>", duration: .seconds(61))
        #expect(try PlaylistFormat.xspf.parse(document) == [expected])
    }

    @Test(
        arguments: [
            ("\n\n<playlist>\n\(tracks)\n<track></playlist>", "line 5: mismatched tag"),
            ("<playlist>\r\n\(tracks)", "line 2: no element found"),
            ("<playlist>\n<title>R & B</title></playlist>", "line 2: not well-formed (invalid token)"),
            ("<playlist/>\n<playlist/>", "line 2: junk after document element"),
            ("<playlist>\n<vlc:id/></playlist>", "line 2: unbound prefix"),
            ("<!DOCTYPE playlist SYSTEM 'a.dtd'>\n<playlist>&eacute;</playlist>", "line 2: undefined entity"),
        ] as [(Bytes, String)])
    func malformedXSPFNamesTheLineAndTheCause(document: Bytes, expected: String) {
        #expect(fault(inXSPF: document) == "Malformed XSPF playlist: \(expected)")
    }

    @Test func xspfThatWouldCostTooMuchIsRefused() {
        let entities = (1...9).map { "<!ENTITY e\($0) '\(String(repeating: "&e\($0 - 1);", count: 10))'>" }.joined()
        let bomb: Bytes = "<!DOCTYPE playlist [<!ENTITY e0 'ha'>\(entities)]><playlist>&e9;</playlist>"
        #expect(fault(inXSPF: bomb)?.hasSuffix("declarations in a DOCTYPE are not allowed") == true)
        #expect(fault(inXSPF: Bytes(String(repeating: "<a>", count: 1000)))?.hasSuffix("nested too deeply") == true)
        #expect(fault(inXSPF: "<a xmlns='\(String(repeating: "u", count: 2000))'/>")?.hasSuffix("too long") == true)
    }

    @Test(
        arguments: [
            ("x.mp3", "http://ann:p@ss@host:8/a b/c/x.mp3"),
            ("../x.mp3", "http://ann:p@ss@host:8/a b/x.mp3"),
            ("../../../x.mp3", "http://ann:p@ss@host:8/x.mp3"),
            ("/x.mp3", "http://ann:p@ss@host:8/x.mp3"),
            ("?id=2", "http://ann:p@ss@host:8/a b/c/list?id=2"),
            ("//[::1]:9/x.mp3", "http://[::1]:9/x.mp3"),
            ("x?to=../y%26z", "http://ann:p@ss@host:8/a b/c/x?to=../y%26z"),
            ("Björk: 100% [a%20b] #1.mp3", "http://ann:p@ss@host:8/a b/c/Björk: 100% [a%20b] #1.mp3"),
            ("https://other/../é x.mp3", "https://other/../é x.mp3"),
        ] as [(Bytes, Bytes)])
    func remoteEntriesAreResolvedAndKeepTheirSpelling(entry: Bytes, expected: Bytes) throws {
        #expect(try resolved(entry, from: "http://ann:p@ss@host:8/a b/c/list?id=1/2#top") == [expected])
    }

    @Test func anAddressNeedsNoPath() throws {
        #expect(try resolved("x.mp3", from: "http://host") == ["http://host/x.mp3"])
    }

    @Test func aDownloadIsRecognisedInUTF16() {
        #expect(PlaylistFormat(recognising: Bytes(packing: Array("\u{FEFF}[playlist]\r\n".utf16))) == .pls)
    }

    @Test func aStationsOnlyEntryNeedsNoNumber() throws {
        #expect(try PlaylistFormat.pls.parse("[playlist]\nFile=http://h/a\n").map(\.location) == ["http://h/a"])
    }
}
