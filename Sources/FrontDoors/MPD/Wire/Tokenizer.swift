import Model
import Platform

/// Splits a request line into its command and arguments.
func tokenize(_ line: Bytes) throws(Failure) -> (name: Bytes, arguments: [Bytes]) {
    guard !line.isEmpty else { throw Failure(.notPossible, "No command given") }
    var tokenizer = Tokenizer(line)
    let name = try tokenizer.bareWord()
    var arguments: [Bytes] = []
    while !tokenizer.isAtEnd { arguments.append(try tokenizer.argument()) }
    return (name, arguments)
}

/// Reads the words of a request line. Each step also takes the blanks after its word.
private struct Tokenizer {
    private let line: Bytes
    private var index: Int = 0

    init(_ line: Bytes) { self.line = line }

    var isAtEnd: Bool { index >= line.count }

    mutating func argument() throws(Failure) -> Bytes {
        if line[index] == "\"" { try quotedWord() } else { try bareWord() }
    }

    mutating func bareWord() throws(Failure) -> Bytes {
        let start = index
        while !isAtEnd, !line[index].isSpaceOrControl {
            let isQuote = line[index] == "\"" || line[index] == "'"
            guard !isQuote else { throw Failure(.notPossible, "Invalid unquoted character") }
            index += 1
        }
        let word = line.part(from: start, count: index - start)
        skipBlanks()
        return word
    }

    /// Reads a word in double quotes, in which a backslash protects the next character.
    private mutating func quotedWord() throws(Failure) -> Bytes {
        var word = Bytes()
        index += 1
        while !isAtEnd, line[index] != "\"" {
            if line[index] == "\\" { index += 1 }
            word.append(line.byte(at: index))
            index += 1
        }
        guard !isAtEnd else { throw Failure(.notPossible, "Missing closing '\"'") }
        index += 1
        guard isAtEnd || line[index].isSpaceOrControl else {
            throw Failure(.notPossible, "Space expected after closing '\"'")
        }
        guard !word.contains(0) else { throw Failure(.notPossible, "Invalid character in argument") }
        skipBlanks()
        return word
    }

    private mutating func skipBlanks() {
        while !isAtEnd, line[index].isSpaceOrControl { index += 1 }
    }
}
