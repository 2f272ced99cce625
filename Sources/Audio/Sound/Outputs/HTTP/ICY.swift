import Model
import Platform

/// Shoutcast's way to put titles between the bytes of a stream.
enum ICY {
    /// The bytes of sound between two blocks.
    static let interval: Int = 8192
    /// The empty block, which leaves the title as it is.
    static let unchanged: Bytes = Bytes([0])

    /// A block's first byte counts its length in units of this many bytes.
    private static let unitBytes: Int = 16
    private static let longestTitle: Int = Int(UInt8.max) * unitBytes - "StreamTitle='';".utf8.count

    /// The text with spaces for control characters, which could end a header line or a C string.
    static func printable(_ text: Bytes) -> Bytes {
        let space = UInt8(ascii: " ")
        let delete: UInt8 = 0x7F
        return Bytes(text.map { $0 < space || $0 == delete ? space : $0 })
    }

    /// The block that announces "Artist - Title".
    static func block(for tags: Tags) -> Bytes {
        let parts = [tags[.artist], tags[.title] ?? tags[.name]].compactMap { $0 }
        let title = shortened(withoutTerminator(printable(parts.joined(by: " - "))))
        let text: Bytes = "StreamTitle='\(title)';"
        let units = (text.count + unitBytes - 1) / unitBytes
        let padding = Bytes([UInt8](repeating: 0, count: units * unitBytes - text.count))
        return Bytes([UInt8(units)]) + text + padding
    }

    /// Puts a space into each `';`, which would end the title. The format has no escapes.
    private static func withoutTerminator(_ title: Bytes) -> Bytes {
        var result = Bytes()
        for byte in title {
            if byte == ";", result.hasSuffix("'") { result += " " }
            result.append(byte)
        }
        return result
    }

    /// Cuts a title to what a block holds, between two UTF-8 characters.
    private static func shortened(_ title: Bytes) -> Bytes {
        func isWithinCharacter(_ offset: Int) -> Bool { title.byte(at: offset) & 0xC0 == 0x80 }
        var end = longestTitle
        while end > 0, isWithinCharacter(end) { end -= 1 }
        return title.first(end)
    }
}

/// Puts title blocks into one listener's stream.
struct ICYInterleaver {
    private var bytesUntilBlock: Int = ICY.interval
    private var lastTitleBlock: Bytes = ICY.unchanged

    /// Returns the next piece of the stream, with a block wherever one is due. Each title is sent once.
    mutating func interleave(_ sound: Bytes, titleBlock: Bytes) -> Bytes {
        var result = Bytes()
        var rest = sound.array[...]
        while bytesUntilBlock <= rest.count {
            result.array += rest.prefix(bytesUntilBlock)
            result += titleBlock == lastTitleBlock ? ICY.unchanged : titleBlock
            rest = rest.dropFirst(bytesUntilBlock)
            bytesUntilBlock = ICY.interval
            lastTitleBlock = titleBlock
        }
        bytesUntilBlock -= rest.count
        result.array += rest
        return result
    }
}
