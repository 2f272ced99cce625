import Model
import Platform
import Testing

/// No password in a URL may reach a log or another client.
@Suite struct CredentialsTests {
    /// Texts, each with the form that may be shown.
    static let texts: [(Bytes, Bytes)] = [
        ("http://me:secret@host/a.mp3", "http://host/a.mp3"),
        ("HTTPS://me:secret@[::1]:8000", "HTTPS://[::1]:8000"),
        ("http://secret@host?a=b", "http://host?a=b"),
        ("http://me:se@cr:et@host/a@b", "http://host/a@b"),
        (#"addid "http://me:secret@host/a" 3"#, #"addid "http://host/a" 3"#),
        ("cannot open http://me:secret@host", "cannot open http://host"),
        ("http://a:secret@one and ftp://b:secret@two/", "http://one and ftp://two/"),
        ("http://one/x\nhttp://me:secret@two/y", "http://one/x\nhttp://two/y"),
        ("http://proxy/?to=http://me:secret@host/a", "http://proxy/?to=http://host/a"),
        ("Live @ Home/me:you@there.flac", "Live @ Home/me:you@there.flac"),
        ("http://me:sec/ret@host/a@b", "http://host/a@b"),
        ("http://host:8000/a@b", "http://host:8000/a@b"),
        ("http://[::1]/a@b", "http://[::1]/a@b"),
        ("http://", "http://"),
    ]

    @Test(arguments: texts) func passwordsAreHiddenWhereverAURLStands(text: Bytes, shown: Bytes) {
        #expect(text.withoutCredentials == shown)
        #expect(URI(text).description == shown.text)
    }

    @Test func aURIKeepsItsPasswordOutOfMessagesButNotOutOfItsBytes() {
        let uri: URI = "http://me:secret@host/a"
        #expect(Failure(.system, "cannot play \(uri)").description == "cannot play http://host/a")
        #expect(uri.bytes == "http://me:secret@host/a")
    }
}
