extension Bytes {
    /// The lower-case scheme of `scheme://rest`.
    public var urlScheme: Bytes? {
        guard let end = offset(of: "://"), end > 0, self[0].isLetter else { return nil }
        let scheme = first(end)
        let isValid = scheme.allSatisfy { $0.isLetter || $0.isDigit || $0 == "+" || $0 == "-" || $0 == "." }
        return isValid ? scheme.lowercasedASCII : nil
    }

    public var percentDecoded: Bytes {
        var decoded = Bytes()
        var index = 0
        while index < count {
            if self[index] == "%", index + 2 < count, self[index + 1] >= 0x30,
                let byte = UInt8(part(from: index + 1, count: 2).text, radix: 16)
            {
                decoded.append(byte)
                index += 3
            } else {
                decoded.append(self[index])
                index += 1
            }
        }
        return decoded
    }

    /// Encodes all but slashes and the characters that no URL reserves.
    public var percentEncoded: Bytes {
        let plain: Bytes = "/-._~"
        return reduce(into: Bytes()) { encoded, byte in
            if byte.isLetter || byte.isDigit || plain.contains(byte) {
                encoded.append(byte)
            } else {
                encoded += "%\(byte < 16 ? "0" : "")\(String(byte, radix: 16, uppercase: true))"
            }
        }
    }

    /// The text with `user:password@` taken out of every URL in it.
    public var withoutCredentials: Bytes {
        var kept = Bytes()
        var start = 0
        while let host = offset(of: "://", from: start).map({ $0 + "://".count }) {
            kept += part(from: start, count: host - start)
            let authority = array[host...].prefix { $0 != "/" }
            start = authority.lastIndex(of: UInt8(ascii: "@")).map { $0 + 1 } ?? host
        }
        return start == 0 ? self : kept + part(from: start)
    }
}
