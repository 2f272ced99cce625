import Platform
import Text

/// One setting or block as it was written, in a file or on the command line.
struct Entry {
    let name: Bytes
    var value: Bytes
    /// The lines between the braces; nil for a plain setting.
    var block: [Entry]?
    /// The file and line, or the option.
    let origin: String
    /// Where a relative path starts.
    let folder: FilePath

    subscript(option: Bytes) -> Entry? { block?.last { $0.name == option } }

    func fault(_ message: String) -> ConfigurationError { ConfigurationError("\(origin): \(name): \(message)") }

    /// Puts this entry's place and name before the message of any error.
    func blamed<Result>(_ work: () throws -> Result) throws -> Result {
        do { return try work() } catch { throw fault("\(error)") }
    }

    func flag() throws -> Bool {
        try choice(["yes": true, "no": false, "true": true, "false": false, "1": true, "0": false], advertised: 2)
    }

    func integer(in range: ClosedRange<Int> = 1...Int(Int32.max)) throws -> Int {
        guard let number = value.trimmed.integer, range.contains(number) else {
            throw ConfigurationError("\"\(value)\" is not a number from \(range.lowerBound) to \(range.upperBound)")
        }
        return number
    }

    func decibels() throws -> Double {
        guard let number = value.trimmed.number, abs(number) <= 15 else {
            throw ConfigurationError("\"\(value)\" is not a number of decibels from -15 to 15")
        }
        return number
    }

    /// An error lists only the first `advertised` words; the others are old or alternative spellings.
    func choice<Value>(_ choices: KeyValuePairs<Bytes, Value>, advertised: Int = .max) throws -> Value {
        guard let chosen = choices.first(where: { $0.key == value.lowercasedASCII }) else {
            let words = choices.prefix(advertised).map(\.key).joined(by: ", ")
            throw ConfigurationError("\"\(value)\" is not one of: \(words)")
        }
        return chosen.value
    }
}

/// The end of a message that names the nearest known word, if one is near.
func suggestion(for word: Bytes, among known: [Bytes]) -> String? {
    let typed = word.first(64).lowercasedASCII
    let distances = known.map { (word: $0, distance: editDistance(typed, $0.lowercasedASCII)) }
    let nearest = distances.filter { $0.distance <= max(1, typed.count / 3) }.min { $0.distance < $1.distance }?.word
    let completion = known.first { typed.count >= 4 && $0.lowercasedASCII.hasPrefix(typed) }
    return (nearest ?? completion).map { "; did you mean \"\($0)\"?" }
}
