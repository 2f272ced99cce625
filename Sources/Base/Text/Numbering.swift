import Platform

extension Bytes {
    /// Text that collates as people count: 2 before 10.
    public var withPaddedNumbers: Bytes {
        var (result, digits) = (Bytes(), Bytes())
        func finishNumber() {
            guard !digits.isEmpty else { return }
            result.array += repeatElement(UInt8(ascii: "0"), count: Swift.max(0, 10 - digits.count))
            result += digits
            digits = Bytes()
        }
        for byte in array {
            if byte.isDigit {
                digits.append(byte)
            } else {
                finishNumber()
                result.append(byte)
            }
        }
        finishNumber()
        return result
    }

    /// Where the word starts in a name such as `CD1`, `disk_2` or `Live (Disc 10)`.
    public var offsetOfDiscNumbering: Int? {
        let name = lowercasedASCII
        return name.array.indices.first { start in
            guard name[start] == "c" || name[start] == "d", !name.byte(at: start - 1).isLetter,
                let word = (["cd", "disc", "disk"] as [Bytes]).first(where: { name.matches($0, at: start) })
            else { return false }
            return name.array[(start + word.count)...].first { $0.isLetter || $0.isDigit }?.isDigit == true
        }
    }
}
