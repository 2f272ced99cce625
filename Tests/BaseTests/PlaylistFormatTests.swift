import Model
import Platform
import PlaylistFormats
import Testing

struct PlaylistFormatTests {
    private static let tracks: Bytes = "<trackList><track><location>a%20b.mp3</location></track></trackList>"

    private func items(_ content: Bytes, name: URI = "list.xspf") throws -> [PlaylistItem] {
        try PlaylistFile(recognising: content, name: name).items()
    }

    private func fault(in document: Bytes, name: URI = "list.xspf") -> String? {
        #expect(throws: Failure.self) { try items(document, name: name) }?.description
    }

    private func resolved(_ entry: Bytes, from address: URI) throws -> [Bytes] {
        try PlaylistFile(entry, name: address, format: .m3u).items(from: address).map(\.location)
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
            "<playlist><title>R & B <3 &eacute; \u{1B}</title><vlc:id/>\(tracks)</playlist>",
            "<playlist><!-- a -- b --><title>List</titel>\(tracks)</playlist>",
            "<playlist>\(tracks)<track><locat",
            "<playlist/>\n<?xml version='1.0'?><playlist>\(tracks)</playlist>",
        ] as [Bytes])
    func xspfAsPeopleSaveIt(document: Bytes) throws {
        #expect(try items(document) == [PlaylistItem(location: "a b.mp3")])
    }

    @Test func theFieldsOfAnXSPFTrack() throws {
        let document: Bytes = """
            <playlist><title>List</title><trackList><track/><track>
              <extension><title>Not this</title></extension>
              <location> http://h/a%20b?x=1&amp;y=2 </location><location>second.mp3</location>
              <title>Bj&#246;rk
            <![CDATA[<live>]]></title><duration>61900</duration><creator>A & B</creator><trackNum>3</trackNum>
            </track></trackList></playlist>
            """
        let tags = Tags([(.artist, "A & B"), (.title, "Björk <live>"), (.track, "3")])
        #expect(
            try items(document) == [
                PlaylistItem(location: "http://h/a%20b?x=1&y=2", tags: tags, duration: .seconds(61))
            ])
    }

    @Test func asxInAnyLetterCase() throws {
        let document: Bytes = """
            <!-- --- Listen --- --><ASX version=3.0><Title>List</TITLE>
            <Entry><TITLE>One</Title><ref href="mms://h/a"/><Ref HREF = "http://h/a?x=1&y=2"/></entry>
            <ENTRY><Duration value="01:02:03.5"/><REF href="http://h/b"></ENTRY>
            <EntryRef href="http://h/c.asx" /></asx>
            """
        #expect(
            try items(document, name: "listen") == [
                PlaylistItem(location: "http://h/a?x=1&y=2", tags: Tags([(.title, "One")])),
                PlaylistItem(location: "http://h/b", duration: .seconds(3723)),
                PlaylistItem(location: "http://h/c.asx"),
            ])
    }

    @Test func theEpisodesOfAFeed() throws {
        let document: Bytes = """
            <?xml version="1.0"?><?xml-stylesheet href="a.xsl"?><rss><channel><title>Show</title>
            <item><title>News without audio</title></item>
            <item><summary>One<br>Two</summary><title><![CDATA[Q&A <B>]]></title><description><![CDATA[<html><p>Hi]]></description>
            <itunes:duration>12:30</itunes:duration><enclosure length="1" url="http://h/1.mp3?a=1&amp;b=2"/></item>
            </channel></rss>
            """
        let expected = PlaylistItem(
            location: "http://h/1.mp3?a=1&b=2", tags: Tags([(.title, "Q&A <B>")]), duration: .seconds(750))
        #expect(try items(document, name: "feed") == [expected])
    }

    @Test func aDeclaredEncodingIsObeyed() throws {
        let name = Bytes([0xC5, 0xB8, 0xE6])
        #expect(try items("#EXTM3U\r\n#EXTENC: CP1251\r\n" + name, name: "a.m3u").map(\.location) == ["Еёж"])
        let declaration: Bytes = "<?xml version='1.0' encoding=\"windows-1251\"?><playlist><track><location>"
        for text in [name, "Еёж"] {
            #expect(try items(declaration + text + "</location></track></playlist>").map(\.location) == ["Еёж"])
        }
        let served = PlaylistFile("[playlist]\nFile1=" + name, name: "a", format: .pls, servedCharset: "cp1251")
        #expect(try served.items().map(\.location) == ["Еёж"])
    }

    @Test func aLineAddedInUTF8IsFoundWhateverTheFileDeclares() throws {
        #expect(
            try items("#EXTENC:windows-1251\nЁж.flac\n", name: "a.m3u").first?.spellings.contains("Ёж.flac") == true)
    }

    @Test func aStationsNameFollowsItsAttributes() throws {
        let list: Bytes = "#EXTM3U\n#EXTINF:-1 group-title=\"Jazz, Soul\",Late, Live\nhttp://h/a\n"
        #expect(try items(list, name: "a.m3u").first?.tags[.name] == "Late, Live")
    }

    @Test(
        arguments: [
            ("\n<!DOCTYPE HTML>\n<p>Listen", "a web page"), ("<?xml version='1.0'?><html/>", "a web page"),
            ("ID3\u{4}\0\0", "audio or another binary file"), ("{\n \"error\": 1}", "JSON"),
            ("<?xml version='1.0'?><Error/>", "XML other than XSPF, ASX or RSS"),
        ] as [(Bytes, String)])
    func whatIsNoPlaylistIsRefusedByName(content: Bytes, kind: String) {
        #expect(fault(in: content, name: "a.m3u") == "Not a playlist: this is \(kind)")
    }

    @Test(arguments: ["<unknown>/a.mp3", "[1999] Album/a.mp3", "{Live}/a.mp3"] as [Bytes])
    func aNameMayLookLikeMarkup(name: Bytes) throws {
        #expect(try items(name, name: "a.m3u") == [PlaylistItem(location: name)])
    }

    @Test(
        arguments: [
            ("\n\n<playlist>\n\n<track></playlist>", "line 5: mismatched tag"),
            ("<playlist>\r\n<trackList>", "line 2: no element found"),

        ] as [(Bytes, String)])
    func malformedXSPFWithoutAnEntryNamesTheLineAndTheCause(document: Bytes, expected: String) {
        #expect(fault(in: document) == "Malformed XSPF playlist: \(expected)")
    }

    @Test func xspfThatWouldCostTooMuchIsRefused() {
        let entities = (1...9).map { "<!ENTITY e\($0) '\(String(repeating: "&e\($0 - 1);", count: 10))'>" }.joined()
        let bomb: Bytes = "<!DOCTYPE playlist [<!ENTITY e0 'ha'>\(entities)]><playlist>&e9;</playlist>"
        #expect(fault(in: bomb)?.hasSuffix("declarations in a DOCTYPE are not allowed") == true)
        #expect(
            fault(in: "<playlist>" + Bytes(String(repeating: "<a>", count: 1000)))?.hasSuffix("nested too deeply")
                == true)
        #expect(
            fault(in: "<playlist>" + Bytes(String(repeating: "<track></a>", count: 20_000)))?.hasSuffix("faults")
                == true)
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

    @Test func aDownloadIsRecognisedInUTF16() throws {
        #expect(try PlaylistFormat(markedIn: Bytes(packing: Array("\u{FEFF}[playlist]\r\n".utf16))) == .pls)
    }

    @Test func aStationsOnlyEntryNeedsNoNumber() throws {
        #expect(try items("[playlist]\nFile=http://h/a\n").map(\.location) == ["http://h/a"])
        #expect(try items("[Reference]\nRef1=http://h/a\n").map(\.location) == ["http://h/a"])
    }
}
