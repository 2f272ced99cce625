import Model
import Platform
import Testing
import Text

/// How filters are read, and how they are spelled again.
@Suite struct FilterParserTests {
    /// Filters as a client may write them, each with its `expression`.
    /// Stickers on filters are stored under that, so an answer here must never change.
    static let spellings: [(Bytes, Bytes)] = [
        (#"(artist=='It\'s')"#, #"(Artist == "It\'s")"#), ("(!(any contains 'x'))", #"(any !contains "x")"#),
        ("(!(file !~ '^a'))", #"(file =~ "^a")"#), ("(AudioFormat =~ '*:24:*')", #"(AudioFormat =~ "*:24:*")"#),
        (
            "((base 'a') AND ((prio >= 3) AND (title starts_with '')))",
            #"((base "a") AND (prio >= 3) AND (Title starts_with ""))"#
        ),
        ("(added-since '86400')", #"(added-since "1970-01-02T00:00:00Z")"#),
        ("(modified-since '2020-01-31T12:00:00+01:00')", #"(modified-since "2020-01-31T11:00:00Z")"#),
        ("(modified-since '20200131T0830-0330')", #"(modified-since "2020-01-31T12:00:00Z")"#),
        ("(modified-since '2020-02')", #"(modified-since "2020-02-01T00:00:00Z")"#),
        ("(modified-since '20200131')", #"(modified-since "2020-01-31T00:00:00Z")"#),
        ("(modified-since '86400000')", #"(modified-since "1972-09-27T00:00:00Z")"#),
        (#"(!(album == '"\\'))"#, #"(Album != "\"\\")"#), ("(!(base 'a'))", #"(!(base "a"))"#),
        ("(!((prio >= 1) AND (any matches 'x')))", #"(!((prio >= 1) AND (any matches "x")))"#),
        ("(AudioFormat == '44100:f:2')", #"(AudioFormat == "44100:f:2")"#),
        ("(AudioFormat == '352800:dsd:2')", #"(AudioFormat == "dsd64:2")"#),
        ("(AudioFormat =~ '*:dsd:*')", #"(AudioFormat =~ "*:dsd:*")"#),
        (
            "((base 'a') OR (date < '1970') AND (duration >= '2m'))",
            #"((base "a") OR ((Date < "1970") AND (duration >= "120.0")))"#
        ),
        ("(sticker:rating>='8')", #"(sticker:"rating" >= "8")"#), ("(sticker:'a b' != '')", #"(sticker:"a b" != "")"#),
        ("(played-since '1d')", #"(played-since "86400s")"#), ("(albumid != '7')", #"(!(albumid == "7"))"#),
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
            "((artist == 'x') XOR (artist == 'y'))", "(prio >= 256)", Bytes(String(repeating: "(", count: 10000)),
        ] as [Bytes])
    func malformedFiltersAreRefused(text: Bytes) {
        #expect(throws: Failure.self) { try FilterParser.parse([text], folding: .exact) }
    }
}
