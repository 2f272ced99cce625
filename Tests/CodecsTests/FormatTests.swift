import Model
import Platform
import Testing

@testable import Codecs

struct FormatTests {
    /// A length that fills no block and no millisecond.
    private static let frames = 132_317
    private static let noise = "sox -R -r44100 -c2 -n -b16 a.wav synth \(frames)s pinknoise vol 0.4;"
    private static let ffmpeg = "ffmpeg -v error -i a.wav"

    /// After a seek, a lossy decoder may differ by `seekError` in the mean; one frame off, noise differs by 0.03.
    private func check(
        _ name: String, in studio: Studio, equals expected: [Double], error: Double = 0, seekError: Double = 0
    ) throws {
        let decoder = try studio.decoder(name)
        let channels = decoder.format.channels
        let frames = expected.count / channels
        #expect(decoder.frameCount == frames)
        #expect(
            try AudioReader.metadata(at: studio.file(name)).duration?.milliseconds == frames * 1000
                / decoder.format.rate)
        let all = try decoder.readAll()
        let count = all.count
        let worst = zip(all, expected).map { abs($0 - $1) }.max() ?? 1
        #expect(count == expected.count && worst <= error && decoder.bitrate > 0)
        for frame in [frames - 100, frames + 99_999, frames * 3 / 4, Int.max, 1] {
            try decoder.seek(toFrame: frame)
            let got = try decoder.readAll()
            let rest = expected.dropFirst(min(frame, frames) * channels)
            let missing = rest.count - got.count
            let mean = zip(got, rest).reduce(0) { $0 + abs($1.0 - $1.1) } / Double(max(1, got.count))
            #expect(missing == 0 && mean <= max(error, seekError), "from frame \(frame)")
        }
    }

    @Test(arguments: [
        "b.wav", "-rf64 always b.wav", "b.aiff", "-c:a alac b.m4a", "b.wv", "b.tta", "-c:a flac b.oga",
        "-c:a pcm_f32le b.wav",
    ])
    func losslessIsExact(options: String) throws {
        let studio = try Studio(Self.noise + "sox a.wav a.raw; \(Self.ffmpeg) \(options)")
        try check(String(options.split(separator: " ").last!), in: studio, equals: studio.samples("a.raw", bits: 16))
    }

    @Test(arguments: ["ffmpeg -v error -i a.wav -c:a alac -f ipod b", "flac -s --ogg a.wav -o b", "cp a.wav b"])
    func depthAndChannelsAreKept(command: String) throws {
        let studio = try Studio(
            "sox -R -r96000 -c6 -n -b24 a.wav synth 0.3 \(String(repeating: "pinknoise ", count: 6)); sox a.wav a.raw;"
                + command)
        #expect(try AudioReader.metadata(at: studio.file("b")).format?.description == "96000:24:6")
        try check("b", in: studio, equals: studio.samples("a.raw", bits: 24))
    }

    @Test func vorbisEqualsTheReferenceDecoder() throws {
        let studio = try Studio(Self.noise + "oggenc -Q a.wav; oggdec -Q -R a.ogg -o a.raw")
        try check("a.ogg", in: studio, equals: studio.samples("a.raw", bits: 16), error: 0x1p-15)
    }

    @Test func opusEqualsTheReferenceDecoder() throws {
        let studio = try Studio(
            Self.noise + "opusenc --quiet a.wav a.opus; opusdec --quiet --no-dither --rate 48000 a.opus a.raw")
        try check("a.opus", in: studio, equals: studio.samples("a.raw", bits: 16), error: 0x1p-15, seekError: 0.002)
    }

    @Test func aacLosesItsDelayAndPadding() throws {
        let studio = try Studio(Self.noise + "\(Self.ffmpeg) -aac_pns 0 a.m4a; ffmpeg -v error -i a.m4a -f s32le a.raw")
        let expected = Array(try studio.samples("a.raw", bits: 32).prefix(2 * Self.frames))
        try check("a.m4a", in: studio, equals: expected, error: 1e-6)
    }

    @Test func rawAACIsCounted() throws {
        let studio = try Studio(Self.noise + "\(Self.ffmpeg) -aac_pns 0 a.aac; ffmpeg -v error -i a.aac -f s32le a.raw")
        try check("a.aac", in: studio, equals: studio.samples("a.raw", bits: 32), error: 1e-6)
    }

    @Test func musepackEqualsTheReferenceDecoder() throws {
        let studio = try Studio(Self.noise + "mpcenc --silent a.wav a.mpc; mpcdec a.mpc b.wav 2>log; sox b.wav a.raw")
        try check("a.mpc", in: studio, equals: studio.samples("a.raw", bits: 16), error: 0x1p-12)
    }

    @Test func wmaEqualsFFmpeg() throws {
        let studio = try Studio(Self.noise + "\(Self.ffmpeg) a.wma; ffmpeg -v error -i a.wma -f s32le a.raw")
        let got = try studio.decoder("a.wma").readAll()
        let expected = try studio.samples("a.raw", bits: 32)
        let isEqual = got.count == expected.count && zip(got, expected).allSatisfy { abs($0 - $1) < 1e-6 }
        #expect(isEqual)
    }

    @Test func dsdBecomesPCM() throws {
        let studio = try Studio()
        let bytes = 10 * 4096
        let wide = { Make.little($0) + Make.zeros(4) }
        let fields = [1, 0, 2, 2, 2_822_400, 1].map(Make.little).joined(by: "")
        let data = Bytes((0..<2 * bytes).map { UInt8(truncatingIfNeeded: $0 * $0 / 7) })
        let format: Bytes = "fmt \(wide(52))\(fields)\(wide(8 * (bytes - 99)))\(wide(4096))"
        try Files.replace(
            studio.path("a.dsf"),
            with: "DSD \(wide(28))\(wide(92 + data.count))\(wide(0))\(format)data\(wide(12 + data.count))\(data)")
        try studio.run("ffmpeg -v error -i a.dsf -f s32le a.raw")
        #expect(try studio.decoder("a.dsf").format.description == "352800:f:2")
        let clipped = try studio.decoder("a.dsf").readAll().map { $0.clamped(to: -1...1) }
        let isEqual = try zip(clipped, studio.samples("a.raw", bits: 32)).allSatisfy { abs($0 - $1) < 1e-6 }
        #expect(isEqual && clipped.count == 2 * (bytes - 99))
    }

    @Test(arguments: ["oggenc -Q a.wav -o b", "opusenc --quiet a.wav b", "ffmpeg -v error -i a.wav -f ipod b"])
    func channelsComeInWAVOrder(command: String) throws {
        let studio = try Studio(
            "sox -r48000 -n -b16 a.wav synth 0.5 sine 60 remix 1v0.1 1v0.2 1v0.3 1v0.4 1v0.5 1v0.6;" + command)
        let samples = try studio.decoder("b").readAll()
        let levels = (0..<6).map { channel in
            stride(from: channel, to: samples.count, by: 6).reduce(0) { $0 + abs(samples[$1]) }
        }
        #expect(levels == levels.sorted() && levels[0] > 0)
    }

    @Test(arguments: [
        ("4.0", "a.m4a", [0, 1, 2, 4]), ("4.0", "a.ac3", [0, 1, 2, 4]), ("2.1", "a.flac", [0, 1, 3]),
        ("2.1", "a.wav", [0, 1, 3]), ("5.0(side)", "a.ac3", [0, 1, 2, 3, 4]),
    ])
    func unusualLayoutsReachTheirSpeakers(layout: String, name: String, sounding: [Int]) throws {
        let decoder = try Studio("ffmpeg -v error -f lavfi -i 'aevalsrc=sin(400*t)/2:c=\(layout):d=0.5' \(name)")
            .decoder(name)
        let channels = decoder.format.channels
        let samples = try decoder.readAll()
        let found = (0..<channels).filter {
            stride(from: $0, to: samples.count, by: channels).contains { samples[$0] > 0.2 }
        }
        #expect(found == sounding && decoder.format.channels == channels)
    }

    @Test func aChainedFileTellsItsNextSong() throws {
        let studio = try Studio(
            Self.noise + "oggenc -Q -s1 -t One a.wav -o 1; oggenc -Q -s2 -t Two a.wav -o 2; cat 1 2 >a.ogg")
        let decoder = try studio.decoder("a.ogg")
        #expect(decoder.frameCount == 2 * Self.frames && decoder.takeStreamTags() == nil)
        #expect(try decoder.readAll().count == 4 * Self.frames)
        #expect(decoder.takeStreamTags()?[.title] == "Two" && decoder.takeStreamTags() == nil)
    }

    @Test(arguments: ["a.ogg", "a.opus", "a.oga", "a.m4a", "b.wav", "a.aiff", "a.wv", "a.wma", "a.mp3", "a.flac"])
    func tagsPicturesAndLoudnessAreReadAndLeaveTheHashAlone(name: String) throws {
        let studio = try Studio(Self.noise + "\(Self.ffmpeg) \(name)")
        let cover = Make.jpeg + Bytes((0..<300_000).map { UInt8($0 % 251) })
        try Files.replace(studio.path("cover"), with: cover)
        try Files.replace(studio.path("tag.py"), with: Bytes(Self.tagger))
        let before = try AudioReader.metadata(at: studio.file(name))
        try studio.run("/usr/bin/python3 tag.py \(name)")
        let after = try AudioReader.metadata(at: studio.file(name))
        #expect(after.audioHash == before.audioHash && after.duration == before.duration)
        #expect(after.tags.values(.artist) == ["Björk", "Low"])
        #expect([Tag.track, .artistSort, .albumID].map { after.tags[$0] } == ["3", "Sorted", "1234"])
        let hasCover = try AudioReader.picture(at: studio.file(name))?.data == cover
        #expect(hasCover)
        #expect(try studio.decoder(name).loudness.gain.trackGain == -6.5)
        try studio.run("sox -R -r44100 -c2 -n -b16 a.wav synth \(Self.frames)s brownnoise; \(Self.ffmpeg) -y \(name)")
        #expect(try AudioReader.metadata(at: studio.file(name)).audioHash != before.audioHash)
    }

    @Test func loudnessIsInReplayGainsReference() throws {
        let loudness = Loudness(comments: [
            Codecs.Comment(key: "R128_TRACK_GAIN", value: "-512"),
            Codecs.Comment(key: "replaygain_album_gain", value: "+1,50 dB"),
            Codecs.Comment(key: "REPLAYGAIN_TRACK_PEAK", value: "nan"),
            Codecs.Comment(key: "MIXRAMP_START", value: "-17.00 0.25;-6.00 1.50;"),
        ])
        #expect(loudness.gain.trackGain == 3 && loudness.gain.albumGain == 1.5 && loudness.gain.trackPeak == nil)
        #expect(loudness.mixRampStart.map(\.seconds) == [0.25, 1.5] && loudness.mixRampStart.first?.decibels == -17)
        let studio = try Studio(Self.noise + "lame --replaygain-accurate a.wav a.mp3 2>&1 | grep ^ReplayGain: >log")
        let stated = try studio.read("log").trimmed.part(from: 12).droppingLast(2).number
        #expect(try stated != nil && studio.decoder("a.mp3").loudness.gain.trackGain == stated)
    }

    @Test func gainIsFoundInRVA2Frames() throws {
        let track = Make.frame("RVA2", "normalize\0" + Bytes([2, 1, 0, 8, 9, 1, 0xE8, 0, 16, 0x40, 0]))
        let album = Make.frame("RVA2", "Album\0" + Bytes([1, 3, 0, 0]))
        func gain(_ frames: Bytes...) throws -> ReplayGain {
            let (codec, file) = try inMemory(Make.id3(frames) + Make.audio)
            return try codec.decoder(of: file).loudness.gain
        }
        #expect(try gain(track, album).packed == "-12.0 1.5 0.5 ")
        #expect(try gain(track, Make.frame("TXXX", "\0replaygain_track_gain\0-3 dB")).trackGain == -3)
    }

    @Test func gainIsFoundInMusepackHeaders() throws {
        let studio = try Studio(Self.noise + "mpcenc --silent a.wav a.mpc")
        #expect(try !studio.decoder("a.mpc").loudness.gain.hasGain)
        try studio.run("mpcgain a.mpc >log 2>&1; sox a.wav a.flac; metaflac --add-replay-gain a.flac")
        let (found, expected) = try (studio.decoder("a.mpc").loudness.gain, studio.decoder("a.flac").loudness.gain)
        #expect(
            try abs(#require(found.trackGain) - #require(expected.trackGain)) < 0.3
                && found.albumGain == found.trackGain)
        #expect(try abs(#require(found.trackPeak) - #require(expected.trackPeak)) < 0.1)
        let version7 = MusepackHeader("MP+\u{7}" + Make.zeros(8) + Bytes([0, 0x40, 0xA8, 0xFD]) + Make.zeros(8))
        #expect(version7?.gain.packed == "-6.0  0.5 ")
    }

    @Test(arguments: ["a.ogg", "a.opus", "a.oga", "a.m4a", "b.wav", "a.aiff", "a.wv", "a.wma"])
    func garbledFilesNeverTrap(name: String) throws {
        let whole = try Studio(
            "sox -R -r8000 -n -b16 a.wav synth 0.2 pinknoise; \(Self.ffmpeg) -metadata title=x \(name)"
        ).read(name)
        var random = StableHash(of: Bytes(name))
        var refusals = 0
        for round in 0..<60 {
            var content = round % 4 == 0 ? whole.first(1 + round * round / 2) : whole
            for _ in 0..<6 {
                random.add(round)
                content[Int(random.value.magnitude >> 8) % content.count] = [0, 0xFF, 0x7F, 1][random.value & 3]
            }
            do {
                let (codec, file) = try inMemory(content, name: Bytes(name))
                _ = try (codec.metadata(of: file), codec.picture(of: file))
                let decoder = try codec.decoder(of: file)
                try decoder.seek(toFrame: 500)
                _ = try decoder.readAll()
            } catch {
                refusals += 1
            }
        }
        #expect(refusals > 0)
    }

    private static let tagger = """
        import base64, sys, mutagen
        from mutagen import asf, flac, id3, mp4
        file, cover, artists = mutagen.File(sys.argv[1]), open("cover", "rb").read(), ["Björk", "Low"]
        kind, gain = type(file).__name__, "replaygain_track_gain"
        if file.tags is None: file.add_tags()
        if kind == "MP4":
            free = "----:com.apple.iTunes:"
            file.update({"©ART": artists, "trkn": [(3, 9)], "soar": "Sorted", "covr": [mp4.MP4Cover(cover)]})
            file.update({free + "MusicBrainz Album Id": b"1234", free + gain: b"-6.50 dB"})
        elif kind == "ASF":
            picture = b"\\3" + len(cover).to_bytes(4, "little") + "image/jpeg\\0\\0".encode("utf-16le") + cover
            file.update({"Author": artists, "WM/TrackNumber": 3, "WM/ArtistSortOrder": "Sorted", gain: "-6.50 dB"})
            file.update({"MusicBrainz/Album Id": "1234", "WM/Picture": asf.ASFByteArrayAttribute(picture)})
        elif isinstance(file.tags, id3.ID3):
            for frame in [id3.TPE1(3, artists), id3.TRCK(3, "3/9"), id3.TSOP(3, "Sorted"), id3.APIC(data=cover),
                          id3.TXXX(3, "MusicBrainz Album Id", "1234"), id3.TXXX(3, gain, "-6.50 dB")]:
                file.tags.add(frame)
        else:
            file.update({"artist": artists, "tracknumber": "3", "artistsort": "Sorted", "musicbrainz_albumid": "1234"})
            file[gain], picture = "-6.50 dB", flac.Picture()
            picture.data = cover
            if kind == "WavPack": file["Cover Art (Front)"] = b"a.jpg\\0" + cover
            else: file["metadata_block_picture"] = base64.b64encode(picture.write()).decode()
        file.save()
        """
}
