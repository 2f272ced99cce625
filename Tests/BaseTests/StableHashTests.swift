import Platform
import Testing

/// Song identities store these hashes, so no value here may ever change.
struct StableHashTests {
    @Test func theStartingValue() { #expect(StableHash().value == -3_750_763_034_362_895_579) }

    @Test(
        arguments: [
            (0, -5_808_590_968_901_050_949),
            (1, -5_808_592_068_412_681_144),
            (-1, 5_808_589_852_112_604_149),
            (44_100, -5_778_125_700_791_374_921),
            (Int.max, -3_414_782_167_562_302_475),
            (Int.min, 3_414_781_085_133_594_043),
        ] as [(Int, Int)])
    func aNumber(number: Int, expected: Int) {
        var hash = StableHash()
        hash.add(number)
        #expect(hash.value == expected)
    }

    /// Bytes are hashed eight at a time, so the lengths lie on both sides of that.
    @Test(
        arguments: [
            (0, 2_510_862_036_170_291_465),
            (1, 3_382_289_873_929_765_407),
            (7, 6_256_664_488_918_311_132),
            (8, -5_163_251_870_060_478_368),
            (9, -4_962_842_787_826_813_916),
            (16, -1_485_599_996_514_160_241),
            (23, 4_285_098_488_090_021_261),
            (1024, -3_941_286_055_896_628_292),
        ] as [(Int, Int)])
    func bytes(count: Int, expected: Int) {
        let bytes = Bytes((0..<count).map { UInt8(truncatingIfNeeded: 200 + 37 * $0) })
        #expect(StableHash(of: bytes).value == expected)
    }

    @Test func bytesAndThenANumber() {
        var hash = StableHash(of: "Nightjar")
        hash.add(7)
        #expect(hash.value == -7_789_990_835_810_805_382)
    }
}
