import Platform

extension Bytes {
    public var isValidUTF8: Bool { isASCII || String(validating: array, as: UTF8.self) != nil }

    /// Windows-1252, which also reads ISO 8859-1 as its writers meant it.
    public var fromWindows1252: Bytes {
        guard !isASCII else { return self }
        let upper = Array("€ ‚ƒ„…†‡ˆ‰Š‹Œ Ž  ‘’“”•–—˜™š›œ žŸ".unicodeScalars)
        return reduce(into: Bytes()) { result, byte in
            result.array += ((0x80...0x9F).contains(byte) ? upper[Int(byte) - 0x80] : Unicode.Scalar(byte)).utf8
        }
    }

    /// A byte-order mark overrides `isBigEndian`, also in mid-text, where ID3 lists put one before each value.
    public func fromUTF16(isBigEndian: Bool) -> Bytes {
        var isBigEndian = isBigEndian
        var units: [UInt16] = []
        for offset in stride(from: 0, to: count - 1, by: 2) {
            let unit = isBigEndian ? bigEndian(at: offset, width: 2) : littleEndian(at: offset, width: 2)
            if unit == 0xFFFE { isBigEndian.toggle() } else if unit != 0xFEFF { units.append(UInt16(unit)) }
        }
        return Bytes(String(decoding: units, as: UTF16.self))
    }

    /// UTF-8 if it is that, and else Windows-1252.
    public var fromUnknownEncoding: Bytes { isValidUTF8 ? self : fromWindows1252 }

    /// Judged by the first two bytes of a text file: a byte-order mark, or an ASCII character.
    public var startsAsUTF16: Bool {
        let mark = bigEndian(at: 0, width: 2)
        return mark == 0xFEFF || mark == 0xFFFE || (count >= 2 && (self[0] == 0) != (self[1] == 0))
    }

    /// The lines of a text file in UTF-8, whatever byte-order mark, UTF-16 and line ends it has.
    /// Lines in a legacy encoding are left as they are, since they may name files byte for byte.
    public var textLines: [Bytes] {
        let text = startsAsUTF16 ? fromUTF16(isBigEndian: self[0] == 0) : self
        // Files that were joined have a mark at the start of each part.
        var lines = text.pieces(between: text.contains(0x0A) ? "\n" : "\r").map {
            $0.removing(prefix: "\u{FEFF}") ?? $0
        }
        if lines.last?.isEmpty == true { lines.removeLast() }
        return lines.map { line in line.first((line.array.lastIndex { $0 != "\r" } ?? -1) + 1) }
    }

    /// Fit for one protocol line: control characters become spaces, invalid UTF-8 becomes `?`,
    /// and the text is cut between characters after at most `limit` bytes.
    public func printable(limit: Int) -> Bytes {
        if count <= limit, array.allSatisfy({ $0 &- 0x20 < 0x60 }) { return self }
        var result = Bytes()
        var (parser, input) = (Unicode.UTF8.ForwardParser(), array.makeIterator())
        while true {
            let length = result.count
            switch parser.parseScalar(from: &input) {
            case .valid(let units): result.array += units.lazy.map { Swift.max($0, 0x20) }
            case .error(let invalid): result.array += repeatElement(UInt8(ascii: "?"), count: invalid)
            case .emptyInput: return result
            }
            if result.count > limit { return result.first(length) }
        }
    }

    public var base64Decoded: Bytes {
        let alphabet: Bytes = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
        var values = [Int](repeating: -1, count: 256)
        for (value, letter) in alphabet.enumerated() { values[Int(letter)] = value }
        var (result, bits, bitCount) = (Bytes(), 0, 0)
        for letter in array where values[Int(letter)] >= 0 {
            (bits, bitCount) = ((bits << 6 | values[Int(letter)]) & 0xFFFF, bitCount + 6)
            if bitCount >= 8 {
                bitCount -= 8
                result.append(UInt8(truncatingIfNeeded: bits >> bitCount))
            }
        }
        return result
    }
}
