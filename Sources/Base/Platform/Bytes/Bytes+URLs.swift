/// What can be read from the text of a URL.
extension Bytes {
    /// The lower-case scheme of `scheme://rest`.
    public var urlScheme: Bytes? {
        guard let end = offset(of: "://"), end > 0, self[0].isLetter else { return nil }
        let scheme = first(end)
        let isValid = scheme.allSatisfy { $0.isLetter || $0.isDigit || $0 == "+" || $0 == "-" || $0 == "." }
        return isValid ? scheme.lowercasedASCII : nil
    }

    /// The value of `name=value` after a URL's `#`, where `&` stands between several.
    public func fragmentParameter(_ name: Bytes) -> Bytes? {
        cut(at: "#")?.after.pieces(between: "&").lazy.compactMap { $0.removing(prefix: name + "=") }.first
    }

    /// The text with each `%XX` turned into its byte. Any other `%` stays.
    public var percentDecoded: Bytes {
        var decoded = Bytes()
        var index = 0
        while index < count {
            if let byte = escapedByte(at: index) {
                decoded.append(byte)
                index += "%XX".utf8.count
            } else {
                decoded.append(self[index])
                index += 1
            }
        }
        return decoded
    }

    /// The byte that a `%XX` at this index stands for.
    private func escapedByte(at index: Int) -> UInt8? {
        guard self[index] == "%", index + 2 < count else { return nil }
        let digits = part(from: index + 1, count: 2)
        // The standard parser would take a sign.
        guard digits[0] != "+", digits[0] != "-" else { return nil }
        return UInt8(digits.text, radix: 16)
    }

    /// Encodes all but slashes and the characters that no URL reserves.
    public var percentEncoded: Bytes {
        let plain: Bytes = "/-._~"
        return reduce(into: Bytes()) { encoded, byte in
            if byte.isLetter || byte.isDigit || plain.contains(byte) {
                encoded.append(byte)
            } else {
                let digits = String(byte, radix: 16, uppercase: true)
                encoded += digits.count == 1 ? "%0\(digits)" : "%\(digits)"
            }
        }
    }

    /// The text with `user:password@` taken out of every URL in it.
    public var withoutCredentials: Bytes {
        var kept = Bytes()
        var start = 0
        while let schemeEnd = offset(of: "://", from: start) {
            let authorityStart = schemeEnd + "://".count
            kept += part(from: start, count: authorityStart - start)
            start = endOfCredentials(from: authorityStart) ?? authorityStart
        }
        let hasURL = start > 0
        return hasURL ? kept + part(from: start) : self
    }

    /// The place after the `@` that ends a URL's user and password; nil if it has none.
    private func endOfCredentials(from start: Int) -> Int? {
        let authority = array[start...].prefix { $0 != "/" }
        if let at = authority.lastIndex(of: UInt8(ascii: "@")) { return at + 1 }
        // A password with a slash in it cannot work, but is a password still. Its start looks like a port that is no number.
        guard let colon = authority.lastIndex(of: UInt8(ascii: ":")), authority.first != UInt8(ascii: "[") else {
            return nil
        }
        let port = authority[(colon + 1)...].prefix { $0 != "?" && $0 != "#" && $0 != "\"" && $0 != " " }
        guard !port.allSatisfy(\.isDigit) else { return nil }
        // Ending at the next colon keeps a text of many URLs from being searched again for each.
        let rest = array[authority.endIndex...].prefix { $0 != ":" }
        return rest.firstIndex(of: UInt8(ascii: "@")).map { $0 + 1 }
    }
}
