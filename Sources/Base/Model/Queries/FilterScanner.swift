import Platform

/// Reads the tokens of one filter expression. Each step also takes the spaces after its token.
struct FilterScanner {
    private let text: Bytes
    private var index: Int = 0

    init(_ text: Bytes) { self.text = text }

    var isAtEnd: Bool { index == text.count }

    func isAt(_ token: Bytes) -> Bool { text.matches(token, at: index) }

    /// Takes the token if it comes next, and tells whether it did.
    @discardableResult
    mutating func skip(_ token: Bytes) -> Bool {
        guard isAt(token) else { return false }
        index += token.count
        while index < text.count, text[index].isSpaceOrControl { index += 1 }
        return true
    }

    mutating func expect(_ token: Bytes) throws(Failure) {
        guard isAt(token) else { throw Failure(.argument, "'\(token)' expected") }
        skip(token)
    }

    /// Takes a name or a number. It is empty if none comes next.
    mutating func word() -> Bytes {
        let word = Bytes(text.array[index...].prefix { $0.isLetter || $0.isDigit || $0 == "_" || $0 == "-" })
        skip(word)
        return word
    }

    /// Takes one of `<`, `<=`, `>` and `>=`, if it comes next.
    mutating func relation() -> Relation? { Relation.allCases.first { skip(Bytes($0.rawValue)) } }

    /// Takes a sticker's name. It ends at a space or an operator, unless it is quoted.
    mutating func stickerName() throws(Failure) -> Bytes {
        if isAt("'") || isAt("\"") { return try quoted() }
        let endings: Bytes = " =!<>()"
        let name = Bytes(text.array[index...].prefix { !endings.contains($0) })
        guard !name.isEmpty else { throw Failure(.argument, "Sticker name expected") }
        skip(name)
        return name
    }

    /// Takes a text in single or double quotes, in which a backslash protects the next character.
    mutating func quoted() throws(Failure) -> Bytes {
        let quote = text.byte(at: index)
        guard quote == "'" || quote == "\"" else { throw Failure(.argument, "Quoted string expected") }
        var value = Bytes()
        index += 1
        while index < text.count, text[index] != quote {
            if text[index] == "\\" { index += 1 }
            value.append(text.byte(at: index))
            index += 1
        }
        guard index < text.count else { throw Failure(.argument, "Closing quote not found") }
        skip(Bytes([quote]))
        return value
    }
}
