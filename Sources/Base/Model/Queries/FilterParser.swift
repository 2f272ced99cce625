import Platform
import Text

/// Reads filter expressions, and the `TAG VALUE` pairs that came before them.
public struct FilterParser {
    public static let depthLimit: Int = 32
    public static let conditionLimit: Int = 256

    /// The command's own: exact for `find`, and the configured one for `search`.
    private let folding: Folding
    private var text: Bytes = ""
    private var index: Int = 0
    private var conditions: Int = 0

    /// All arguments must hold.
    public static func parse(_ arguments: some Collection<Bytes>, folding: Folding) throws(Failure) -> Filter {
        let miscounted = Failure(.argument, "Incorrect number of filter arguments")
        guard !arguments.isEmpty else { throw miscounted }
        var parser = FilterParser(folding: folding)
        var (rest, filters): (ArraySlice<Bytes>, [Filter]) = (ArraySlice(arguments), [])
        while let first = rest.popFirst() {
            if first.byte(at: 0) == "(" {
                (parser.text, parser.index) = (first, 0)
                filters.append(try parser.expression(depth: 0))
                guard parser.index == first.count else { throw Failure(.argument, "Unparsed garbage after expression") }
            } else {
                guard let value = rest.popFirst() else { throw miscounted }
                filters.append(try parser.pair(first, value))
            }
        }
        return filters.count == 1 ? filters[0] : .all(filters)
    }

    private init(folding: Folding) { self.folding = folding }

    private mutating func pair(_ subject: Bytes, _ value: Bytes) throws(Failure) -> Filter {
        try countCondition()
        if subject.lowercasedASCII == "base", !URI(value).isConfined { throw Failure(.argument, "Bad URI") }
        if let condition = try Self.bareCondition(subject) { return try condition(value) }
        return try Self.textCondition(subject)(
            pattern(folding == .exact ? .equals : .contains, value, folding: folding))
    }

    private mutating func expression(depth: Int) throws(Failure) -> Filter {
        guard depth < Self.depthLimit else {
            throw Failure(.argument, "Filter is nested more than \(Self.depthLimit) deep")
        }
        try expect("(")
        let filter: Filter
        if text.byte(at: index) == "(" {
            var parts = [try expression(depth: depth + 1)]
            while text.byte(at: index) != ")" {
                guard word() == "AND" else { throw Failure(.argument, "'AND' expected") }
                parts.append(try expression(depth: depth + 1))
            }
            filter = parts.count == 1 ? parts[0] : .all(parts)
        } else if skip("!") {
            filter = .not(try expression(depth: depth + 1))
        } else {
            filter = try condition()
        }
        try expect(")")
        return filter
    }

    private mutating func condition() throws(Failure) -> Filter {
        try countCondition()
        let subject = word()
        if let condition = try Self.bareCondition(subject) { return try condition(quoted()) }
        switch subject.lowercasedASCII {
        case "prio":
            try expect(">=")
            return .minimumPriority(try word().asUnsigned(upTo: 255))
        case "audioformat":
            let isMask = skip("=~")
            if !isMask { try expect("==") }
            let mask = try AudioFormatMask(filter: quoted())
            guard isMask || mask.isComplete else { throw Failure(.argument, "'*' needs the operator =~") }
            return .format(mask)
        case "any" where skip("matches"): return .ranked(try quoted())
        default:
            let make = try Self.textCondition(subject)
            let (comparison, isNegated, folding) = try comparison()
            let filter = make(try pattern(comparison, quoted(), folding: folding))
            return isNegated ? .not(filter) : filter
        }
    }

    private mutating func comparison() throws(Failure) -> (TextPattern.Comparison, isNegated: Bool, Folding) {
        let symbols: [(Bytes, TextPattern.Comparison)] = [
            ("==", .equals), ("!=", .equals), ("=~", .regularExpression), ("!~", .regularExpression),
        ]
        for (symbol, comparison) in symbols where skip(symbol) { return (comparison, symbol[0] == "!", folding) }
        let isNegated = skip("!")
        let spelled = word().lowercasedASCII
        let names: [(Bytes, TextPattern.Comparison)] = [
            ("contains", .contains), ("starts_with", .startsWith), ("eq", .equals),
        ]
        for (name, comparison) in names {
            if spelled == name && comparison != .equals { return (comparison, isNegated, folding) }
            if spelled == name + "_cs" { return (comparison, isNegated, .exact) }
            if spelled == name + "_ci" { return (comparison, isNegated, folding == .exact ? .caseless : folding) }
        }
        throw Failure(.argument, "Unknown filter operator: \(spelled)")
    }

    /// The conditions that take a value but no operator.
    private static func bareCondition(_ subject: Bytes) throws(Failure) -> ((Bytes) throws(Failure) -> Filter)? {
        switch subject.lowercasedASCII {
        case "base": { .base(URI($0)) }
        case "modified-since": { (value) throws(Failure) in .modifiedSince(try value.asTimestamp()) }
        case "added-since": { (value) throws(Failure) in .addedSince(try value.asTimestamp()) }
        default: nil
        }
    }

    private static func textCondition(_ subject: Bytes) throws(Failure) -> (TextPattern) -> Filter {
        if let tag = Tag(named: subject) { return { .tag(tag, $0) } }
        switch subject.lowercasedASCII {
        case "any": return Filter.anyTag
        case "file", "filename": return Filter.uri
        default: throw Failure(.argument, "Unknown filter type: \(subject)")
        }
    }

    private func pattern(_ comparison: TextPattern.Comparison, _ value: Bytes, folding: Folding) throws(Failure)
        -> TextPattern
    {
        do { return try TextPattern(comparison, value, folding: folding) } catch {
            throw Failure(.argument, error.description)
        }
    }

    private mutating func countCondition() throws(Failure) {
        conditions += 1
        guard conditions <= Self.conditionLimit else {
            throw Failure(.argument, "Filter has more than \(Self.conditionLimit) conditions")
        }
    }

    // MARK: Tokens. Each also takes the spaces after it.

    private mutating func skip(_ token: Bytes) -> Bool {
        guard text.matches(token, at: index) else { return false }
        index += token.count
        while index < text.count, text[index] <= 0x20 { index += 1 }
        return true
    }

    private mutating func expect(_ token: Bytes) throws(Failure) {
        guard skip(token) else { throw Failure(.argument, "'\(token)' expected") }
    }

    private mutating func word() -> Bytes {
        let word = Bytes(text.array[index...].prefix { $0.isLetter || $0.isDigit || $0 == "_" || $0 == "-" })
        _ = skip(word)
        return word
    }

    private mutating func quoted() throws(Failure) -> Bytes {
        let quote = text.byte(at: index)
        guard quote == "'" || quote == "\"" else { throw Failure(.argument, "Quoted string expected") }
        var value = Bytes()
        index += 1
        while index < text.count, text[index] != quote {
            if text[index] == "\\" { index += 1 }
            value.append(text.byte(at: index))
            index += 1
        }
        guard skip(Bytes([quote])) else { throw Failure(.argument, "Closing quote not found") }
        return value
    }
}
