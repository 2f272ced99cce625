import Platform

extension Bytes {
    /// The bytes that this Base64 text stands for. Padding, line ends and other foreign characters are skipped.
    public var base64Decoded: Bytes {
        let alphabet: Bytes = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
        let bitsPerLetter = 6
        var values = [UInt16?](repeating: nil, count: 256)
        for (value, letter) in alphabet.enumerated() { values[Int(letter)] = UInt16(value) }

        var result = Bytes()
        var pendingBits: UInt16 = 0
        var pendingCount = 0
        for letter in array {
            guard let value = values[Int(letter)] else { continue }
            pendingBits = pendingBits << bitsPerLetter | value
            pendingCount += bitsPerLetter
            if pendingCount >= 8 {
                pendingCount -= 8
                result.append(UInt8(truncatingIfNeeded: pendingBits >> pendingCount))
            }
        }
        return result
    }
}
