import Platform
import Text

/// Reads filter expressions, and the `TAG VALUE` pairs that came before them.
public struct FilterParser {
    /// What an operator such as `!=` or `contains_cs` asks for.
    private struct TextOperator {
        let comparison: TextPattern.Comparison
        let isNegated: Bool
        let folding: Folding
    }

    private static let depthLimit: Int = 32
    private static let conditionLimit: Int = 256

    /// The command's own folding: exact for `find`, and the configured one for `search`.
    private let folding: Folding
    private var scanner: FilterScanner = FilterScanner("")
    private var conditionCount: Int = 0

    /// Reads a command's arguments as one filter, in which all of them must hold.
    public static func parse(_ arguments: some Collection<Bytes>, folding: Folding) throws(Failure) -> Filter {
        let miscounted = Failure(.argument, "Incorrect number of filter arguments")
        guard !arguments.isEmpty else { throw miscounted }
        var parser = FilterParser(folding: folding)
        var rest = ArraySlice(arguments)
        var filters: [Filter] = []
        while let first = rest.popFirst() {
            if first.hasPrefix("(") {
                filters.append(try parser.wholeExpression(first))
            } else {
                guard let value = rest.popFirst() else { throw miscounted }
                filters.append(try parser.pair(first, value))
            }
        }
        return conjunction(of: filters)
    }

    private init(folding: Folding) { self.folding = folding }

    private mutating func pair(_ subject: Bytes, _ value: Bytes) throws(Failure) -> Filter {
        try countCondition()
        if subject.lowercasedASCII == "base", !URI(value).isConfined { throw Failure(.argument, "Bad URI") }
        if let makeFilter = Self.conditionWithoutOperator(on: subject) { return try makeFilter(value) }
        if ["albumid", "artistid"].contains(subject.lowercasedASCII) { return Self.identity(subject, value) }
        let makeFilter = try Self.textCondition(on: subject)
        return makeFilter(try Self.pattern(folding == .exact ? .equals : .contains, value, folding: folding))
    }

    // MARK: Expressions

    private mutating func wholeExpression(_ text: Bytes) throws(Failure) -> Filter {
        scanner = FilterScanner(text)
        let filter = try expression(depth: 0)
        guard scanner.isAtEnd else { throw Failure(.argument, "Unparsed garbage after expression") }
        return filter
    }

    /// Reads `(CONDITION)`, `(!EXPRESSION)` or `(EXPRESSION AND ... OR ...)`.
    private mutating func expression(depth: Int) throws(Failure) -> Filter {
        guard depth < Self.depthLimit else {
            throw Failure(.argument, "Filter is nested more than \(Self.depthLimit) deep")
        }
        try scanner.expect("(")
        let filter: Filter
        if scanner.isAt("(") {
            filter = try joinedExpressions(depth: depth + 1)
        } else if scanner.isAt("!") {
            scanner.skip("!")
            filter = .not(try expression(depth: depth + 1))
        } else {
            filter = try condition()
        }
        try scanner.expect(")")
        return filter
    }

    /// `AND` binds more tightly than `OR`.
    private mutating func joinedExpressions(depth: Int) throws(Failure) -> Filter {
        var alternatives: [Filter] = []
        var parts = [try expression(depth: depth)]
        while !scanner.isAt(")") {
            switch scanner.word() {
            case "AND": break
            case "OR": alternatives.append(Self.conjunction(of: exchange(&parts, with: [])))
            default: throw Failure(.argument, "'AND' or 'OR' expected")
            }
            parts.append(try expression(depth: depth))
        }
        let last = Self.conjunction(of: parts)
        return alternatives.isEmpty ? last : .any(alternatives + [last])
    }

    private mutating func condition() throws(Failure) -> Filter {
        try countCondition()
        let subject = scanner.word()
        if let makeFilter = Self.conditionWithoutOperator(on: subject) { return try makeFilter(scanner.quoted()) }
        switch subject.lowercasedASCII {
        case "prio":
            try scanner.expect(">=")
            return .minimumPriority(try scanner.word().asUnsigned(upTo: Int(UInt8.max)))
        case "audioformat":
            return try formatCondition()
        case "any" where scanner.isAt("matches"):
            scanner.skip("matches")
            return .ranked(try scanner.quoted())
        case "sticker" where scanner.isAt(":"):
            scanner.skip(":")
            return try stickerCondition(on: scanner.stickerName())
        case "duration":
            return .duration(try requiredRelation(), try scanner.quoted().asLength())
        case "added": return try timeCondition(on: .added)
        case "last-modified": return try timeCondition(on: .modified)
        case "albumid", "artistid":
            let isNegated = scanner.skip("!=")
            if !isNegated { try scanner.expect("==") }
            let filter = Self.identity(subject, try scanner.quoted())
            return isNegated ? .not(filter) : filter
        default:
            if let tag = Tag(named: subject), let relation = scanner.relation() {
                return .tagBound(try TagBound(tag, relation, scanner.quoted()))
            }
            return try textTest(Self.textCondition(on: subject))
        }
    }

    /// Reads an operator and a text.
    private mutating func textTest(_ makeFilter: (TextPattern) -> Filter) throws(Failure) -> Filter {
        let test = try textOperator()
        let filter = makeFilter(try Self.pattern(test.comparison, scanner.quoted(), folding: test.folding))
        return test.isNegated ? .not(filter) : filter
    }

    private mutating func stickerCondition(on name: Bytes) throws(Failure) -> Filter {
        guard let relation = scanner.relation() else {
            return try textTest { .record(.sticker(StickerTest(name: name, .pattern($0)))) }
        }
        return .record(.sticker(StickerTest(name: name, .bound(relation, try scanner.quoted()))))
    }

    private mutating func timeCondition(on event: Filter.Event) throws(Failure) -> Filter {
        let relation = try requiredRelation()
        let time = try scanner.quoted().asTimestamp()
        let passesTimeItself = relation == .greater || relation == .atMost
        let later = event.since(passesTimeItself ? min(time, .max - 1) + 1 : time)
        return relation == .greater || relation == .atLeast ? later : .not(later)
    }

    private mutating func requiredRelation() throws(Failure) -> Relation {
        guard let relation = scanner.relation() else { throw Failure(.argument, "'<', '<=', '>' or '>=' expected") }
        return relation
    }

    private mutating func formatCondition() throws(Failure) -> Filter {
        let allowsWildcards = scanner.skip("=~")
        if !allowsWildcards { try scanner.expect("==") }
        let mask = try AudioFormatMask(allowingDSD: scanner.quoted())
        guard allowsWildcards || mask.isComplete else { throw Failure(.argument, "'*' needs the operator =~") }
        return .format(mask)
    }

    private mutating func textOperator() throws(Failure) -> TextOperator {
        let symbols: KeyValuePairs<Bytes, TextPattern.Comparison> = [
            "==": .equals, "!=": .equals, "=~": .regularExpression, "!~": .regularExpression,
        ]
        guard let (symbol, comparison) = symbols.first(where: { scanner.isAt($0.key) }) else {
            return try namedOperator()
        }
        scanner.skip(symbol)
        return TextOperator(comparison: comparison, isNegated: symbol.hasPrefix("!"), folding: folding)
    }

    /// Reads an operator that is a word. The ending `_cs` makes it case-sensitive, and `_ci` the opposite.
    private mutating func namedOperator() throws(Failure) -> TextOperator {
        let isNegated = scanner.skip("!")
        let name = scanner.word().lowercasedASCII
        let insensitive: Folding = folding == .exact ? .caseless : folding
        func meaning(_ comparison: TextPattern.Comparison, _ folding: Folding) -> TextOperator {
            TextOperator(comparison: comparison, isNegated: isNegated, folding: folding)
        }
        switch name {
        case "contains": return meaning(.contains, folding)
        case "contains_cs": return meaning(.contains, .exact)
        case "contains_ci": return meaning(.contains, insensitive)
        case "starts_with": return meaning(.startsWith, folding)
        case "starts_with_cs": return meaning(.startsWith, .exact)
        case "starts_with_ci": return meaning(.startsWith, insensitive)
        case "eq_cs": return meaning(.equals, .exact)
        case "eq_ci": return meaning(.equals, insensitive)
        default: throw Failure(.argument, "Unknown filter operator: \(name)")
        }
    }

    // MARK: Steps that pairs and expressions share

    /// What makes a filter from a value, if the subject is one that takes no operator.
    private static func conditionWithoutOperator(on subject: Bytes) -> ((Bytes) throws(Failure) -> Filter)? {
        func since(_ event: Filter.Event) -> (Bytes) throws(Failure) -> Filter {
            { (value) throws(Failure) in
                if let period = value.period { return .recent(event, seconds: period.wholeSeconds) }
                return event.since(try value.asTimestamp())
            }
        }
        return switch subject.lowercasedASCII {
        case "base": { .base(URI($0)) }
        case "modified-since": since(.modified)
        case "added-since": since(.added)
        case "played-since": since(.played)
        default: nil
        }
    }

    /// For `albumid` or `artistid`. A text that is no id names nothing.
    private static func identity(_ subject: Bytes, _ value: Bytes) -> Filter {
        let number = value.integer.flatMap(Int32.init(exactly:)).map { max(0, $0) } ?? 0
        let isAlbum = subject.lowercasedASCII == "albumid"
        return .record(isAlbum ? .album(AlbumID(number)) : .artist(ArtistID(Int(number))))
    }

    /// What makes a filter from a pattern, for a subject that is text.
    private static func textCondition(on subject: Bytes) throws(Failure) -> (TextPattern) -> Filter {
        if let tag = Tag(named: subject) { return { .tag(tag, $0) } }
        switch subject.lowercasedASCII {
        case "any": return Filter.anyTag
        case "file", "filename": return Filter.uri
        default: throw Failure(.argument, "Unknown filter type: \(subject)")
        }
    }

    private static func pattern(
        _ comparison: TextPattern.Comparison, _ value: Bytes, folding: Folding
    ) throws(Failure) -> TextPattern {
        do {
            return try TextPattern(comparison, value, folding: folding)
        } catch {
            throw Failure(.argument, error.description)
        }
    }

    private static func conjunction(of filters: [Filter]) -> Filter { filters.count == 1 ? filters[0] : .all(filters) }

    private mutating func countCondition() throws(Failure) {
        conditionCount += 1
        guard conditionCount <= Self.conditionLimit else {
            throw Failure(.argument, "Filter has more than \(Self.conditionLimit) conditions")
        }
    }
}
