import Platform

/// A test of one tag value or path.
public struct TextPattern: Sendable {
    /// How a value is held against the text.
    public enum Comparison: Sendable { case equals, contains, startsWith, regularExpression }

    public let comparison: Comparison
    public let folding: Folding
    /// The text as the client wrote it.
    public let text: Bytes
    /// The text with `folding` applied.
    public let needle: Bytes
    private let expression: RegularExpression?

    public init(_ comparison: Comparison, _ text: Bytes, folding: Folding) throws(RegularExpression.Failure) {
        self.comparison = comparison
        self.text = text
        if comparison == .regularExpression {
            self.folding = .exact
            needle = text
            expression = try RegularExpression(text, ignoresCase: folding != .exact)
        } else {
            // A needle of accents alone would fold to nothing, and so match everything.
            let foldsToNothing = folding == .forgiving && folding.apply(to: text).isEmpty
            self.folding = foldsToNothing ? .caseless : folding
            needle = self.folding.apply(to: text)
            expression = nil
        }
    }

    public init(equalTo text: Bytes) {
        comparison = .equals
        folding = .exact
        self.text = text
        needle = text
        expression = nil
    }

    /// Whether a value passes. Throws when a regular expression needs more work than any sensible one does.
    public func matches(_ value: Bytes) throws(RegularExpression.Failure) -> Bool {
        let folded = folding.apply(to: value)
        switch comparison {
        case .equals: return folded == needle
        case .contains: return folded.includes(needle)
        case .startsWith: return folded.hasPrefix(needle)
        case .regularExpression: return try expression?.matches(value) ?? false
        }
    }
}
