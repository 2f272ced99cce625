import Model
import Platform
import Testing

@testable import Codecs

/// Files that are damaged, joined, piped or without a header.
struct ImperfectFileTests {
    private static func noise(_ seconds: Int, rate: Int = 48000) -> String {
        "ffmpeg -v error -f lavfi -i anoisesrc=d=\(seconds):r=\(rate):a=0.3:seed=\(seconds) -ac 2 -strict -2"
    }

    private func secondsHeard(from decoder: any Codecs.Decoder) throws -> Double {
        var seconds = 0.0
        var samples: [Double] = []
        while try decoder.read(into: &samples) {
            seconds += decoder.format.seconds(frames: samples.count / decoder.format.channels)
        }
        return seconds
    }

    /// Its stated length, what plays of it, and what is left after a seek into its last second.
    private func check(_ name: String, in studio: Studio, lasts seconds: Double, within tolerance: Double = 0.1) throws
    {
        let stated = try #require(try AudioReader.metadata(at: studio.file(name)).duration).seconds
        #expect(abs(stated - seconds) <= tolerance)
        let decoder = try studio.decoder(name)
        let format = decoder.format
        #expect(abs(format.seconds(frames: decoder.frameCount ?? 0) - seconds) <= tolerance)
        let heard = try secondsHeard(from: decoder)
        #expect(abs(heard - seconds) <= tolerance)
        try decoder.seek(toFrame: format.frames(seconds: seconds - 0.5))
        let rest = try secondsHeard(from: decoder)
        #expect(abs(rest - 0.5) <= tolerance)
    }

    @Test(arguments: [
        "a.flac", "a.mp3", "a.mp2", "a.m4a", "a.aac", "a.ac3", "a.dts", "a.wv", "a.tta", "a.wma", "-c:a alac a.m4a",
        "-page_duration 100000 a.ogg", "-page_duration 100000 a.opus", "-cluster_time_limit 200 a.webm", "a.thd",
    ])
    func damageCostsOnlyWhatItTouches(options: String) throws {
        let name = String(options.split(separator: " ").last!)
        let whole = try Studio("\(Self.noise(4)) \(options)").read(name)
        // A block of TTA lasts a second, and one of WavPack half of one.
        let tolerance = ["a.tta": 1.1, "a.wv": 1.1][name] ?? 0.6
        let junks = [Bytes([0x55, 0xAA]), Make.zeros(2048), Bytes([UInt8](repeating: 0xFF, count: 600))]
        for (junk, share) in zip(junks + junks, [0.4, 0.5, 0.6, 0.31, 0.25, 0.77]) {
            let start = Int(Double(whole.count) * share)
            let (codec, file) = try inMemory(
                whole.first(start) + junk + whole.part(from: start + junk.count), name: Bytes(name))
            let heard = try secondsHeard(from: codec.decoder(of: file))
            #expect(abs(heard - 4) < tolerance, "\(junk.count) bytes at \(share)")
        }
    }

    @Test(arguments: ["a.flac", "a.mp3", "a.aac", "a.ac3", "a.ogg", "a.opus"])
    func junkBetweenPacketsIsSteppedOver(name: String) throws {
        let whole = try Studio("\(Self.noise(4)) -page_duration 100000 \(name)").read(name)
        let page = Bytes(String(repeating: "<html>Service unavailable</html>\n", count: 3000))
        let (codec, file) = try inMemory(
            whole.first(whole.count / 2) + page + whole.part(from: whole.count / 2), name: Bytes(name))
        let stated = try codec.metadata(of: file).duration?.seconds ?? 0
        let heard = try secondsHeard(from: codec.decoder(of: file))
        #expect(abs(heard - 4) < 0.3 && abs(stated - 4) < 0.3)
    }

    @Test(arguments: [0, 1])
    func junkInAnMP3IsNeverHeard(writesHeader: Int) throws {
        let whole = try Studio(
            "ffmpeg -v error -f lavfi -i sine=d=4 -write_xing \(writesHeader) -id3v2_version 0 a.mp3"
        ).read("a.mp3")
        var random = StableHash()
        let junk = Bytes(
            (0..<200_000).map { number in
                random.add(number)
                return UInt8(truncatingIfNeeded: random.value >> 20)
            })
        for content in [whole + junk, whole + junk + whole] {
            let (codec, file) = try inMemory(content)
            let samples = try codec.decoder(of: file).readAll()
            let seconds = content.hasSuffix(junk) ? 4.0 : 8.0
            let stated = try codec.metadata(of: file).duration?.seconds ?? 0
            #expect(abs(Double(samples.count) / 44100 - seconds) < 0.2 && abs(stated - seconds) < 0.2)
            #expect(samples.map(abs).max() ?? 1 < 0.2)
        }
    }

    @Test(arguments: ["a.flac", "a.ogg", "a.wv", "a.mp3"])
    func paddingBeforeTheAudioIsPassedOver(name: String) throws {
        let whole = try Studio("\(Self.noise(1)) -id3v2_version 0 \(name)").read(name)
        let (codec, file) = try inMemory(Make.zeros(700) + whole)
        #expect(abs(try secondsHeard(from: codec.decoder(of: file)) - 1) < 0.01)
    }

    @Test func aSeekIntoADamagedFLACBlockPlaysOn() throws {
        let whole = try Studio("\(Self.noise(4)) a.flac").read("a.flac")
        let (codec, file) = try inMemory(
            whole.first(whole.count / 2 - 9000) + Make.zeros(18000) + whole.part(from: whole.count / 2 + 9000))
        let decoder = try codec.decoder(of: file)
        try decoder.seek(toFrame: 2 * 48000)
        #expect(abs(try secondsHeard(from: decoder) - 2) < 0.4)
    }

    @Test(arguments: [
        "-f flac", "-f wav", "-f aiff", "-f au", "-f caf", "-f mp3 -q:a 2", "-f adts", "-f ogg", "-f opus",
        "-f webm", "-f matroska -c:a flac", "-f matroska -c:a aac", "-f wv", "-f oga", "-f asf -c:a wmav2",
        "-f mp4 -movflags frag_keyframe+empty_moov", "-f flv -c:a aac", "-f ac3",
    ])
    func aFileThatWasWrittenToAPipeHasItsLength(options: String) throws {
        try check("a.mka", in: Studio("\(Self.noise(3)) \(options) - | cat >a.mka"), lasts: 3)
    }

    @Test(arguments: [
        ["-f mp3", "-f mp3", "-f mp3 -q:a 4"],
        ["-f mp3 -write_id3v1 1 -metadata title=x", "-f mp3 -ar 22050 -ac 1", "-f mp3"],
        ["-f adts", "-f adts -b:a 64k", "-f adts"], ["-f ac3", "-f ac3 -b:a 96k", "-f ac3"],
        ["-f ogg", "-f opus", "-f ogg"], ["-f oga", "-f oga", "-f oga"],
    ])
    func joinedFilesAreOneSong(parts: [String]) throws {
        let commands = parts.enumerated().map { "\(Self.noise($0 + 1)) \($1) \($0);" }
        try check("a.mka", in: Studio(commands.joined() + "cat 0 1 2 >a.mka"), lasts: 6)
    }

    @Test(arguments: [
        ["-write_xing 1", "-write_xing 0"], ["-write_xing 0", "-write_xing 1"],
        ["-write_xing 0", "-write_xing 0 -b:a 64k"],
    ])
    func joinedMP3sNeedNoHeaders(parts: [String]) throws {
        let studio = try Studio(
            "\(Self.noise(5)) \(parts[0]) 0.mp3; \(Self.noise(1)) \(parts[1]) 1.mp3; cat 0.mp3 1.mp3 >a.mp3")
        try check("a.mp3", in: studio, lasts: 6, within: 0.15)
    }

    @Test(arguments: [44100, 48000])
    func pausesDoNotMakeAVariableBitrateLookConstant(rate: Int) throws {
        let pauses = "-af \"volume=0:enable='lt(t,1)+between(t,2,4)+gt(t,5)'\""
        try check("a.mp3", in: Studio("\(Self.noise(6, rate: rate)) \(pauses) -q:a 2 -write_xing 0 a.mp3"), lasts: 6)
    }

    @Test(arguments: [
        "a.ac3", "a.eac3", "-ac 6 a.dts", "a.thd", "a.mlp", "-ar 16000 a.spx", "a.au", "a.voc", "-f mp2 a.mpa",
        "a.mkv", "a.mov", "a.avi", "-c:a aac a.3gp", "a.ts", "a.vob", "-ar 44100 a.flv", "a.wmv", "-c:a ac3 a.rm",
    ])
    func whatMPDPlaysThroughFFmpegIsASong(options: String) throws {
        let name = String(options.split(separator: " ").last!)
        #expect(AudioReader.isAudio(suffix: Bytes(name).fileSuffix))
        try check(name, in: Studio("\(Self.noise(2)) \(options)"), lasts: 2, within: 0.15)
    }
}
