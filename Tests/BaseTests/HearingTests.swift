import Model
import Platform
import Testing

@Suite struct HearingTests {
    @Test(
        arguments: [
            (10, 10, "nothing"), (11, 5, "nothing"), (11, 6, "play"), (100, 9, "nothing"), (100, 10, "skip"),
            (100, 49, "skip"), (100, 50, "play"), (3600, 239, "skip"), (3600, 240, "play"), (nil, 3600, "nothing"),
        ] as [(Int?, Int, String)])
    func whatASongCountsAsWhenItIsLeft(length: Int?, seconds: Int, expected: String) {
        let hearing = Hearing(of: Song(uri: "a", duration: length.map { .seconds($0) }), at: 0)
        #expect(hearing.isPlay(heard: .seconds(seconds)) == (expected == "play"))
        #expect(hearing.isSkip(heard: .seconds(seconds), reason: .skipped) == (expected == "skip"))
        #expect(!hearing.isSkip(heard: .seconds(seconds), reason: .stopped))
    }
}
