import Model
import Platform
import Testing

@testable import Codecs

@Suite struct LyricsTests {
    private func lines(_ text: Bytes) throws -> [String] {
        try Lyrics(file: text).lines.map { line in (line.start.map { "\($0.milliseconds) " } ?? "") + line.text.text }
    }

    @Test(
        arguments: [
            ("[01:02]a", 62000), ("[1:02.5]a", 62500), ("[01:02.50]a", 62500), ("[01:02.123]a", 62123),
            ("[01:02:50]a", 62500), ("[01:00:02.25]a", 3_602_250), ("[100:00,50] a", 6_000_500),
            ("[offset:+500]\n[00:02]a", 1500), ("[00:02]a\n[Offset: -500]", 2500), ("[offset:9000]\n[00:02]a", 0),
            ("[00:02]<00:02.00>a<00:03.00>", 2000),
        ] as [(Bytes, Int)])
    func eachFormOfAStampIsRead(text: Bytes, milliseconds: Int) throws {
        #expect(try lines(text) == ["\(milliseconds) a"])
    }

    @Test func aTranslationGoesWithItsLineAndABreakIsKept() throws {
        #expect(
            try lines("[ti:T]\n[00:01]un\none\n[00:02]\n[00:03]deux") == ["1000 un", "1000 one", "2000 ", "3000 deux"])
    }

    @Test func notesInTimedLyricsAreLeftOut() throws {
        #expect(try lines("[hash:1]\n[sign:]\n[total:9]\n[00:01]a\n[Chorus]") == ["1000 a"])
    }

    @Test func bracketsInPlainLyricsAreWords() throws {
        let text = ["[Chorus: Ann]", "a", "", "[1:30] solo", "b"]
        #expect(try lines(Bytes("\n" + text.joined(separator: "\n") + "\n\n")) == text)
    }
}
