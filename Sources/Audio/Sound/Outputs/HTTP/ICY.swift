import Model
import Platform

/// Shoutcast's way to put titles between the bytes of a stream.
enum ICY {
    /// The bytes of sound between two blocks.
    static let interval: Int = 8192
    static let unchanged: Bytes = Bytes([0])

    /// A block's first byte counts its length in sixteens.
    private static let titleLimit: Int = 255 * 16 - "StreamTitle='';".utf8.count

    /// Without control characters, which could end a header line or a C string.
    static func printable(_ text: Bytes) -> Bytes { Bytes(text.map { $0 < 0x20 || $0 == 0x7F ? 0x20 : $0 }) }

    static func block(for tags: Tags) -> Bytes {
        var title = Bytes()
        for byte in printable([tags[.artist], tags[.title] ?? tags[.name]].compactMap { $0 }.joined(by: " - ")) {
            // The format has no escapes, and these two together would end the title.
            if byte == ";", title.hasSuffix("'") { title += " " }
            title.append(byte)
        }
        var end = titleLimit
        while end > 0, title.byte(at: end) & 0xC0 == 0x80 { end -= 1 }
        let text: Bytes = "StreamTitle='\(title.first(end))';"
        let units = (text.count + 15) / 16
        return Bytes([UInt8(units)]) + text + Bytes([UInt8](repeating: 0, count: 16 * units - text.count))
    }
}
