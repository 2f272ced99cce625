import Platform
import Testing
import Text

struct EncodingTests {
    /// Song identities store a hash of the tags, so no byte may ever read otherwise.
    @Test func everyByteOfWindows1252() {
        #expect(Bytes(Array(0x80...0x9F)).fromUnknownEncoding == "€ ‚ƒ„…†‡ˆ‰Š‹Œ Ž  ‘’“”•–—˜™š›œ žŸ")
        let asInLatin1: [UInt8] = Array(0...0x7F) + Array(0xA0...0xFF)
        let expected = Bytes(asInLatin1.flatMap { Unicode.Scalar($0).utf8 })
        #expect(Bytes(asInLatin1).fromUnknownEncoding == expected)
    }

    @Test func theLongestResultFits() { #expect(Bytes([0x80, 0x80]).fromUnknownEncoding == "€€") }

    @Test func base64SkipsLineEndsAndPadding() { #expect(("TmlnaHRq\r\nYXI=" as Bytes).base64Decoded == "Nightjar") }
}
