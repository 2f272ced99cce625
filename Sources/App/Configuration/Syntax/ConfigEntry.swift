import Platform

/// One setting or block as it was written, in a file or on the command line.
struct ConfigEntry {
    let name: Bytes
    var value: Bytes
    /// The lines between the braces; nil for a plain setting.
    var block: [ConfigEntry]?
    /// The file and line, or the option.
    let origin: String
    /// Where a relative path starts.
    let folder: FilePath

    /// The last line of the block that has this name.
    subscript(option: Bytes) -> ConfigEntry? { block?.last { $0.name == option } }

    /// An error whose message starts with this entry's place and name.
    func fault(_ message: String) -> ConfigurationError { ConfigurationError("\(origin): \(name): \(message)") }

    /// Puts this entry's place and name before the message of any error.
    func locatingErrors<Result>(_ work: () throws -> Result) throws -> Result {
        do { return try work() } catch { throw fault("\(error)") }
    }

    // MARK: Readings of the value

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
        let limit = 15
        guard let number = value.trimmed.number, abs(number) <= Double(limit) else {
            throw ConfigurationError("\"\(value)\" is not a number of decibels from -\(limit) to \(limit)")
        }
        return number
    }

    /// What the value stands for among some words, in any letter case.
    /// An error lists only the first `advertised` words; the others are old or alternative spellings.
    func choice<Value>(_ choices: KeyValuePairs<Bytes, Value>, advertised: Int = .max) throws -> Value {
        guard let chosen = choices.first(where: { $0.key == value.lowercasedASCII }) else {
            let words = choices.prefix(advertised).map(\.key).joined(by: ", ")
            throw ConfigurationError("\"\(value)\" is not one of: \(words)")
        }
        return chosen.value
    }
}
