import Platform

/// Playlists are written by hand and by scripts that escape nothing, and ASX is not even meant to be XML.
extension Bytes {
    private static let entities: [Bytes] = ["&amp;", "&lt;", "&gt;", "&quot;", "&apos;"]
    private static let longestReference: Int = 10

    /// The document with its stray `&` and `<` escaped, its elements named in lower case, and no comments or
    /// control characters.
    /// It keeps its lines.
    var asStrictXML: Bytes {
        var result = Bytes()
        var isInName = false
        var endOfLiteral = 0
        var endOfComment = 0
        for (index, byte) in array.enumerated() {
            isInName = isInName && !byte.isSpaceOrControl && byte != ">"
            if byte == "<", index >= Swift.max(endOfLiteral, endOfComment), matches("<!--", at: index) {
                endOfComment = offset(of: "-->", from: index).map { $0 + "-->".utf8.count } ?? count
            }
            if index < endOfComment || byte < UInt8(ascii: " ") {
                result.append(byte == "\n" ? byte : UInt8(ascii: " "))
            } else if index < endOfLiteral {
                result.append(byte)
            } else if byte == "&" {
                result += startsReference(at: index) ? "&" : "&amp;"
            } else if byte == "<" {
                let next = self.byte(at: index + 1)
                // Feeds have HTML's line breaks in their descriptions, which nothing closes.
                isInName = (next.isLetter || next == "/") && !matches("<br>", at: index)
                if matches("<![CDATA[", at: index) { endOfLiteral = offset(of: "]]>", from: index) ?? count }
                result += isInName || next == "!" || next == "?" ? "<" : "&lt;"
            } else {
                result.append(isInName ? byte.lowercasedASCII : byte)
            }
        }
        return result
    }

    private func startsReference(at index: Int) -> Bool {
        let isNumbered = byte(at: index + 1) == "#" && part(from: index, count: Self.longestReference).includes(";")
        return isNumbered || Self.entities.contains { matches($0, at: index) }
    }
}
