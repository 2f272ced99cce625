import Model
import Platform
import Testing
import Text

struct TokensTests {
    @Test func aPunctuatedWordGivesItsPartsAndItsWhole() {
        let tokens = Tokens(of: " AC/DC  Live at 7:30!")
        #expect(tokens.text == "ac dc acdc live at 7 30 730 ")
        #expect(tokens.letters == "acdcliveat730")
    }

    @Test(arguments: 1...3 as ClosedRange<UInt64>)
    func theShortWayForASCIIAgreesWithSplitting(seed: UInt64) throws {
        var random = SeededGenerator(seed: seed)
        let alphabet = Array("aZ09  --'./_\t\0\u{7F}".utf8)
        for _ in 0..<1000 {
            let text = Bytes(
                (0..<Int.random(in: 0...12, using: &random)).compactMap { _ in alphabet.randomElement(using: &random) })
            var split = Tokens()
            split.add(Word.split(text))
            let direct = Tokens(of: text)
            try #require(direct.text == split.text && direct.letters == split.letters, "\(text)")
        }
    }
}
