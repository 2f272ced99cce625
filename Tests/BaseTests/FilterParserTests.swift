import Model
import Platform
import Testing
import Text

@Suite struct FilterParserTests {
    static let spellings: [(Bytes, Bytes)] = [
        (#"(artist=='It\'s')"#, #"(Artist == "It\'s")"#), ("(!(any contains 'x'))", #"(any !contains "x")"#),
        ("(!(file !~ '^a'))", #"(file =~ "^a")"#), ("(AudioFormat =~ '*:24:*')", #"(AudioFormat =~ "*:24:*")"#),
        (
            "((base 'a') AND ((prio >= 3) AND (title starts_with '')))",
            #"((base "a") AND (prio >= 3) AND (Title starts_with ""))"#
        ),
        ("(added-since '86400')", #"(added-since "1970-01-02T00:00:00Z")"#),
    ]

    @Test(arguments: spellings) func eachFilterHasOneSpelling(written: Bytes, canonical: Bytes) throws {
        #expect(try FilterParser.parse([written], folding: .exact).expression == canonical)
        #expect(try FilterParser.parse([canonical], folding: .exact).expression == canonical)
    }

    @Test(arguments: spellings.map(\.0)) func everyTruncationIsRefused(written: Bytes) {
        for length in 0..<written.count {
            #expect(throws: Failure.self) { try FilterParser.parse([written.first(length)], folding: .exact) }
        }
    }

    @Test(
        arguments: [
            (["artist", "Björk"], .exact, true), (["artist", "Bj"], .exact, false),
            (["artist", "JOR"], .forgiving, true),
            (["artist", "JOR"], .caseless, false), (["(artist eq_ci 'BJÖRK')"], .exact, true),
            (["(artist contains_cs 'bj')"], .forgiving, false),
            (["albumartist", "Björk", "(album == '')"], .exact, true),
        ] as [([Bytes], Folding, Bool)])
    func commandAndOperatorChooseTheFolding(arguments: [Bytes], folding: Folding, matches: Bool) throws {
        let song = Song(uri: "a.flac", tags: Tags([(.artist, "Björk")]))
        #expect(try FilterParser.parse(arguments, folding: folding).matches(song) == matches)
    }

    @Test(
        arguments: [
            "(colour == 'red')", "(artist is 'x')", "(artist == x)", "(artist == 'x') y", "(artist =~ '(')",
            "((artist == 'x') OR (artist == 'y'))", "(prio >= 256)", Bytes(String(repeating: "(", count: 10000)),
        ] as [Bytes])
    func malformedFiltersAreRefused(text: Bytes) {
        #expect(throws: Failure.self) { try FilterParser.parse([text], folding: .exact) }
    }
}
