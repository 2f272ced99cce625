import Platform
import Testing

/// The conversion of seconds since 1970 into dates.
@Suite struct CivilTimeTests {
    /// The way back goes through the C library's calendar.
    @Test func momentsUpToTheYear9999RoundTrip() {
        let moments =
            Array(stride(from: 0, to: 1 << 32, by: 86399)) + stride(from: 0, to: 253_402_300_799, by: 9_999_991)
        #expect(moments.first { CivilTime(unixTime: $0).unixTime != $0 } == nil)
    }

    @Test(
        arguments: [
            (951_782_400, "2000-02-29T00:00:00Z"), (4_107_542_400, "2100-03-01T00:00:00Z"),
            (1_222_632_297, "2008-09-28T20:04:57Z"), (.min, "1970-01-01T00:00:00Z"), (.max, "9999-12-31T23:59:59Z"),
        ] as [(Int, Bytes)])
    func timestamps(time: Int, text: Bytes) { #expect(Bytes(timestamp: time) == text) }
}
