import Model
import Platform
import Testing

@testable import Codecs

/// Audio hashes are stored in song identities. If one changes, users lose the stickers and history of moved songs.
struct AudioHashTests {
    /// Fractions of a second of noise. They are kept as files, since another encoder would give other bytes.
    private static let recordings: FilePath = FilePath(Bytes(#filePath)).parent.parent / "Recordings"

    private static let knownHashes: [(String, Int)] = [
        // MP3 with LAME's checksum, and without it.
        ("checksum.mp3", -5_033_092_052_686_091_307),
        ("plain.mp3", 5_052_796_388_991_992_458),
        // FLAC with an MD5 sum, and without one.
        ("md5.flac", -6_648_377_601_361_285_808),
        ("plain.flac", 4_928_481_409_761_136_491),
        // The three kinds of Ogg.
        ("vorbis.ogg", -5_460_853_047_713_201_131),
        ("opus.opus", -7_783_605_030_517_687_644),
        ("flac.oga", 3_740_511_142_772_270_194),
        // Containers whose audio is one chunk, box or object.
        ("riff.wav", 2_941_497_373_025_052_161),
        ("large.rf64", 2_941_497_373_025_052_161),
        ("form.aiff", 2_648_273_275_293_224_175),
        ("interchange.dff", -6_025_187_615_335_781_741),
        ("stream.dsf", 1_036_435_378_124_408_129),
        ("aac.m4a", -1_407_057_050_587_986_315),
        ("alac.m4a", 4_439_891_690_183_664_043),
        ("asf.wma", 2_991_806_457_121_389_552),
        // Audio with nothing but tags around it.
        ("raw.aac", -9_085_518_912_548_077_592),
        ("wavpack.wv", 7_303_913_475_832_608_480),
        ("musepack.mpc", 3_405_289_279_449_580_814),
        // Containers that only FFmpeg reads, whose packets are hashed.
        ("matroska.mka", -8_065_363_869_070_328_784),
        ("core.caf", 7_734_878_450_256_815_326),
        ("wave.w64", -5_157_739_599_614_621_128),
    ]

    @Test(arguments: knownHashes)
    func theHashIsTheOneThatUsersHaveStored(name: String, expected: Int) throws {
        #expect(try AudioReader.metadata(at: .file(Self.recordings / Bytes(name))).audioHash == expected)
    }
}
