import Platform

/// Reads the parts of one line. Its errors never quote the line, which may hold a password.
struct LineScanner {
    /// What has not been read. It never starts with a blank.
    private var rest: ArraySlice<UInt8>

    init(_ line: Bytes) { rest = line.trimmed.array[...] }

    /// Whether nothing is left but perhaps a comment.
    var isFinished: Bool { rest.isEmpty || isAt("#") }

    func isAt(_ mark: Unicode.Scalar) -> Bool { rest.first == UInt8(ascii: mark) }

    /// Passes over the mark that `isAt` has found.
    mutating func skipMark() { advance(to: rest.dropFirst()) }

    mutating func name() throws -> Bytes {
        let name = take { $0.isLetter || $0.isDigit || $0 == "_" || $0 == "-" }
        guard !name.isEmpty else { throw ConfigurationError("expected the name of a setting, as in port \"6600\"") }
        guard !isAt("=") else { throw ConfigurationError("write \(name) \"VALUE\", without =") }
        return name
    }

    /// Reads a quoted text, or one bare word, or nothing.
    mutating func value() throws -> Bytes {
        guard !isFinished else { return "" }
        return try isAt("\"") ? quotedText() : bareWord()
    }

    /// Throws if anything but a comment is left.
    func finish() throws {
        guard isFinished else {
            throw ConfigurationError("unexpected text at the end; write one setting a line, with its value in quotes")
        }
    }

    private mutating func bareWord() throws -> Bytes {
        let word = take { !$0.isSpaceOrControl }
        let hasQuote = word.contains { $0 == "'" || $0 == "\"" }
        guard word.isASCII, !hasQuote else { throw ConfigurationError("put the value between plain double quotes") }
        return word
    }

    /// Reads a text in double quotes, in which a backslash protects the next character.
    private mutating func quotedText() throws -> Bytes {
        var value = Bytes()
        var unread = rest.dropFirst()
        while let byte = unread.popFirst() {
            if byte == "\"" {
                advance(to: unread)
                return value
            }
            let protected = byte == "\\" ? unread.popFirst() : nil
            value.append(protected ?? byte)
        }
        throw ConfigurationError("the closing quote is missing")
    }

    private mutating func take(while isWanted: (UInt8) -> Bool) -> Bytes {
        let taken = rest.prefix(while: isWanted)
        advance(to: rest.dropFirst(taken.count))
        return Bytes(taken)
    }

    private mutating func advance(to unread: ArraySlice<UInt8>) { rest = unread.drop { $0.isSpaceOrControl } }
}
