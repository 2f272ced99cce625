import Model
import Platform

/// The options of an `audio_output` block that nobody has taken yet. Reading an option takes it.
struct OutputOptions {
    private(set) var untaken: [Bytes: Bytes]

    init(_ options: [Bytes: Bytes]) { untaken = options }

    mutating func text(_ name: Bytes) -> Bytes? { untaken.removeValue(forKey: name) }

    mutating func setDefault(_ name: Bytes, to value: Bytes) { untaken[name] = untaken[name] ?? value }

    /// Leaves the option where it is, since both a driver and its output may need it.
    func format() throws(Failure) -> AudioFormatMask {
        guard let text = untaken["format"] else { return .any }
        return try AudioFormatMask(parsing: text)
    }

    mutating func required(_ name: Bytes) throws(Failure) -> Bytes {
        guard let value = text(name), !value.isEmpty else { throw Failure(.argument, "\(name) is missing") }
        return value
    }

    /// Takes the option only if it is one of `words`.
    mutating func word(_ name: Bytes, among words: [Bytes]) -> Bytes? {
        guard let value = untaken[name], words.contains(value) else { return nil }
        return text(name)
    }

    mutating func integer(_ name: Bytes, in limits: ClosedRange<Int>) throws(Failure) -> Int? {
        guard let value = text(name) else { return nil }
        guard let number = value.integer, limits.contains(number) else {
            let range = "\(limits.lowerBound) to \(limits.upperBound)"
            throw Failure(.argument, "\(name) must be a whole number from \(range), not \"\(value)\"")
        }
        return number
    }

    /// Like `integer`, for an option where zero means the same as leaving it out.
    mutating func nonzeroInteger(_ name: Bytes, upTo limit: Int) throws(Failure) -> Int? {
        let number = try integer(name, in: 0...limit)
        return number == 0 ? nil : number
    }

    mutating func flag(_ name: Bytes) throws(Failure) -> Bool? {
        guard let value = text(name) else { return nil }
        if ["yes", "true", "1"].contains(value.lowercasedASCII) { return true }
        if ["no", "false", "0"].contains(value.lowercasedASCII) { return false }
        throw Failure(.argument, "\(name) must be yes or no, not \"\(value)\"")
    }

    mutating func number(_ name: Bytes, in limits: ClosedRange<Double>) throws(Failure) -> Double? {
        guard let value = text(name) else { return nil }
        guard let number = value.number, limits.contains(number) else {
            throw Failure(
                .argument, "\(name) must be from \(limits.lowerBound) to \(limits.upperBound), not \"\(value)\"")
        }
        return number
    }
}
