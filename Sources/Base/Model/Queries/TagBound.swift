import Platform

/// A limit on a tag that holds a date or a number, such as `>= 1970`.
public struct TagBound: Sendable {
    private static let yearDigits: Int = 4

    public let tag: Tag
    let relation: Relation
    /// The limit as the client wrote it.
    let text: Bytes
    /// The number, or as much of year, month and day as the limit has.
    private let fields: [Int]

    public init(_ tag: Tag, _ relation: Relation, _ text: Bytes) throws(Failure) {
        guard tag.isNumber || tag.isDate else {
            throw Failure(.argument, "\(relation.rawValue) needs a date or a number, and \(tag.protocolName) is text")
        }
        self.tag = tag
        self.relation = relation
        self.text = text
        fields = Self.fields(of: text, in: tag)
        guard !fields.isEmpty else {
            throw Failure(.argument, "\(tag.isDate ? "Date" : "Number") expected: \(text)")
        }
    }

    /// A date is compared as finely as the limit is given, so all of 1979 is `<= 1979`.
    /// A date without a month or a day has the first.
    public func admits(_ value: Bytes) -> Bool {
        let own = Self.fields(of: value, in: tag)
        guard !own.isEmpty else { return false }
        let firstDifference = zip(own + [1, 1], fields).first { $0 != $1 } ?? (0, 0)
        return relation.holds(firstDifference.0, firstDifference.1)
    }

    /// The year in a date's text, if it has one.
    public static func year(of date: Bytes) -> Int? {
        let startsWithYear = date.array.prefix { $0.isDigit }.count == yearDigits
        guard startsWithYear, let year = date.leadingInteger, year > 0 else { return dateFields(of: date).first }
        return year
    }

    private static func fields(of text: Bytes, in tag: Tag) -> [Int] {
        tag.isDate ? dateFields(of: text) : [text.leadingInteger].compactMap(\.self)
    }

    /// Reads `1969`, `1969-09-26`, `1969.9.26` and `19690926`. Of `26/09/1969` only the year is certain.
    private static func dateFields(of text: Bytes) -> [Int] {
        var runs = text.array.split { !$0.isDigit }.map { Bytes($0) }
        if let compact = runs.first, compact.count == "19690926".utf8.count {
            runs = [compact.first(4), compact.part(from: 4, count: 2), compact.part(from: 6)]
        }
        guard let start = runs.firstIndex(where: { $0.count == yearDigits }) else { return [] }
        let monthAndDay = runs[(start + 1)...].prefix(2).prefix { $0.count <= 2 }
        return Array(([runs[start]] + monthAndDay).compactMap(\.integer).prefix { $0 > 0 })
    }
}
