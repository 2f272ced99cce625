import Platform
import Testing
import Text

/// Which differences between texts each level of folding overlooks.
@Suite struct FoldingTests {
    /// The last column is the strictest folding under which the two are equal.
    static let pairs: [(Bytes, Bytes, Folding?)] = [
        ("Straße", "STRASSE", .caseless), ("Café", "cafe\u{301}", .caseless), ("Don’t", "don't", .caseless),
        ("ﬁre", "FIRE", .caseless), ("ΟΔΟΣ", "οδος", .caseless), ("ｶﾞ", "ガ", .caseless),
        ("Björk", "bjork", .forgiving), ("Łódź", "lodz", .forgiving), ("Ænima", "aenima", .forgiving),
        ("Ελλάδα", "ελλαδα", .forgiving), ("Ёлка", "елка", .forgiving), ("İz", "iz", .forgiving),
        ("ガ", "カ", nil), ("мой", "мои", nil), ("कुल", "कल", nil),
    ]

    @Test(arguments: pairs) func whatEachLevelOverlooks(left: Bytes, right: Bytes, level: Folding?) {
        let levels: [Folding] = [.exact, .caseless, .forgiving]
        #expect(levels.filter { $0.apply(to: left) == $0.apply(to: right) } == Array(levels.drop { $0 != level }))
    }

    @Test func aForgivingSearchFindsAllThatACaselessOneDoes() throws {
        let values: [Bytes] =
            Self.pairs.flatMap { [$0.0, $0.1] } + ["q\u{301}\u{323}x", "서울", Bytes([0x41, 0xFF, 0x42])]
        let needles = values.flatMap { value in
            let scalars = Array(value.text.unicodeScalars)
            return scalars.indices.flatMap { start in
                (1...3).map { Bytes(String(String.UnicodeScalarView(scalars[start...].prefix($0)))) }
            }
        }
        for needle in Set(needles + values) {
            for comparison in [TextPattern.Comparison.equals, .contains, .startsWith] {
                let caseless = try TextPattern(comparison, needle, folding: .caseless)
                let forgiving = try TextPattern(comparison, needle, folding: .forgiving)
                #expect(try values.filter { try caseless.matches($0) && !forgiving.matches($0) } == [], "\(needle)")
            }
        }
    }

    @Test func anAccentAloneDoesNotMatchEverything() throws {
        #expect(try !TextPattern(.contains, "\u{301}", folding: .forgiving).matches("plain"))
    }
}
