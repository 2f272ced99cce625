import Model
import Platform
import Testing

@testable import Codecs

struct DecoderTests {
    /// Decodes the whole song, then again from several places. After a seek, libmpg123 sums its filter in another
    /// order, which can round a sample the other way; on noise, a place that is one frame off differs by far more.
    private func check(_ name: String, in studio: Studio, equals expected: [Double], rounding: Double = 0) throws {
        let decoder = try studio.decoder(name)
        let channels = decoder.format.channels
        let frames = expected.count / channels
        #expect(decoder.frameCount == frames)
        #expect(
            try AudioReader.metadata(at: studio.file(name)).duration?.milliseconds == frames * 1000
                / decoder.format.rate)
        let isExact = try decoder.readAll() == expected
        #expect(isExact && decoder.bitrate > 0)
        for frame in [frames - 1, frames + 99_999, frames * 3 / 4, frames, Int.max, 1, 0] {
            try decoder.seek(toFrame: frame)
            let got = try decoder.readAll()
            let rest = expected.dropFirst(min(frame, frames) * channels)
            let isExact = got.count == rest.count && zip(got, rest).allSatisfy { abs($0 - $1) <= rounding }
            #expect(isExact, "from frame \(frame)")
        }
    }

    @Test(arguments: [(8, 1), (16, 2), (24, 8), (32, 2)])
    func flacIsExact(bits: Int, channels: Int) throws {
        let studio = try Studio(
            """
            sox -R -n -r48000 -c\(channels) -b\(bits) -e signed a.raw synth 0.3 pinknoise vol 0.5
            flac -s --lax --endian=little --sign=signed --channels=\(channels) --bps=\(bits) --sample-rate=48000 a.raw
            """)
        let tagged = try Make.id3([Make.frame("TIT2", "\0x")]) + studio.read("a.flac") + Make.id3v1
        try Files.replace(studio.path("misnamed.mp3"), with: tagged)
        #expect(try studio.decoder("a.flac").format.description == "48000:\(bits):\(channels)")
        for name in ["a.flac", "misnamed.mp3"] {
            try check(name, in: studio, equals: studio.samples("a.raw", bits: bits))
        }
    }

    @Test(arguments: ["-b 128", "-V 2", "-t", "-t -V 5", "-m m --resample 22.05 -b 32", "--freeformat -b 150"])
    func mp3EqualsTheReferenceDecoder(options: String) throws {
        let studio = try Studio(
            Studio.second + "sox a.wav a.wav b.wav; lame --quiet \(options) b.wav b.mp3; mpg123 -q -s b.mp3 >b.raw")
        try check("b.mp3", in: studio, equals: studio.samples("b.raw", bits: 16), rounding: 0x1p-15)
    }

    @Test func mp2EqualsTheReferenceDecoder() throws {
        let studio = try Studio(Studio.second + "ffmpeg -v error -i a.wav b.mp2; mpg123 -q -s b.mp2 >b.raw")
        try check("b.mp2", in: studio, equals: studio.samples("b.raw", bits: 16), rounding: 0x1p-15)
    }

    @Test func mp3IsGapless() throws {
        #expect(try Studio(Studio.second).decoder("a.mp3").readAll().count == 2 * 44100)
    }

    @Test(arguments: ["a.mp3", "a.flac"])
    func aFileThatIsCutShortPlaysAndThenSaysSo(name: String) throws {
        let whole = try Studio(Studio.second).read(name)
        let (codec, file) = try inMemory(whole.first(whole.count / 2))
        let decoder = try codec.decoder(of: file)
        var samples: [Double] = []
        #expect(try decoder.read(into: &samples))
        #expect(throws: MediaError.self) { try decoder.readAll() }
    }

    @Test func whatIsNoSongIsRefused() throws {
        let studio = try Studio("mkfifo pipe.mp3; touch empty.mp3; seq 9999 | tee text.mp3 text.flac >text.txt")
        for name in ["pipe.mp3", "empty.mp3", "text.mp3", "text.flac", "text.txt", "missing.mp3"] {
            #expect(throws: (any Error).self) { try AudioReader.metadata(at: studio.file(name)) }
            #expect(throws: (any Error).self) { try studio.decoder(name) }
        }
    }
}
