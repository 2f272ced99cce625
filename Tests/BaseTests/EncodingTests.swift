import Platform
import Testing
import Text

struct EncodingTests {
    /// Song identities store a hash of the tags, so no byte may ever read otherwise.
    @Test func everyByteOfWindows1252() {
        #expect(TextDecoder().decode(Bytes(Array(0x80...0x9F))) == "€ ‚ƒ„…†‡ˆ‰Š‹Œ Ž  ‘’“”•–—˜™š›œ žŸ")
        let asInLatin1: [UInt8] = Array(0...0x7F) + Array(0xA0...0xFF)
        let expected = Bytes(asInLatin1.flatMap { Unicode.Scalar($0).utf8 })
        #expect(TextDecoder().decode(Bytes(asInLatin1)) == expected)
    }

    @Test func theLongestResultFits() { #expect(TextDecoder().decode(Bytes([0x80, 0x80])) == "€€") }

    @Test func aDeclaredEncodingIsObeyedEvenWhereTheTextCouldBeUTF8() {
        #expect(TextDecoder(address: "http://h/a#gain=1&charset=cp1251").decode(Bytes([0xC5, 0xB8])) == "Её")
        #expect(TextDecoder(declared: TextEncoding(named: "Latin1")).decode(Bytes([0x92])) == "’")
        #expect(TextDecoder(declared: TextEncoding(named: "utf8")).decode(Bytes([0xE9])) == "é")
    }

    @Test(arguments: ["", "klingon", "UTF-16", "ibm037"] as [Bytes])
    func whatCannotHoldASCIIIsNoEncoding(name: Bytes) { #expect(TextEncoding(named: name) == nil) }

    @Test func base64SkipsLineEndsAndPadding() { #expect(("TmlnaHRq\r\nYXI=" as Bytes).base64Decoded == "Nightjar") }
}
