import Model
import Platform

/// Splits a request line into its command and arguments.
func tokenize(_ line: Bytes) throws(Failure) -> (name: Bytes, arguments: [Bytes]) {
    var words: [Bytes] = []
    var index = 0
    while index < line.count {
        if line[index] == "\"" && !words.isEmpty {
            var word = Bytes()
            index += 1
            while index < line.count, line[index] != "\"" {
                if line[index] == "\\" { index += 1 }
                word.append(line.byte(at: index))
                index += 1
            }
            guard index < line.count else { throw Failure(.notPossible, "Missing closing '\"'") }
            index += 1
            guard line.byte(at: index) <= 0x20 else { throw Failure(.notPossible, "Space expected after closing '\"'") }
            guard !word.contains(0) else { throw Failure(.notPossible, "Invalid character in argument") }
            words.append(word)
        } else {
            let start = index
            while index < line.count, line[index] > 0x20 {
                guard line[index] != "\"", line[index] != "'" else {
                    throw Failure(.notPossible, "Invalid unquoted character")
                }
                index += 1
            }
            words.append(line.part(from: start, count: index - start))
        }
        while index < line.count, line[index] <= 0x20 { index += 1 }
    }
    guard !words.isEmpty else { throw Failure(.notPossible, "No command given") }
    return (words.removeFirst(), words)
}
