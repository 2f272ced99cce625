import Platform
import Text

/// A test of one of a song's stickers.
///
/// Against a number it compares numbers, and a sticker that is missing or is no number counts as zero.
/// Against anything else it compares texts, and a missing sticker is empty.
public struct StickerTest: Sendable {
    /// What the value is held against.
    public enum Condition: Sendable {
        case pattern(TextPattern)
        case bound(Relation, Bytes)
    }

    public let name: Bytes
    let condition: Condition
    /// The numbers that pass. Nil if it compares texts.
    public let numbers: ClosedRange<Double>?

    public init(name: Bytes, _ condition: Condition) {
        self.name = name
        self.condition = condition
        switch condition {
        case .pattern(let pattern):
            numbers = pattern.comparison == .equals ? pattern.text.number.map { $0...$0 } : nil
        case .bound(let relation, let text):
            numbers = text.number.map { limit in
                switch relation {
                case .atMost: -Double.infinity...limit
                case .less: -Double.infinity...limit.nextDown
                case .atLeast: limit...Double.infinity
                case .greater: limit.nextUp...Double.infinity
                }
            }
        }
    }

    public func passes(_ value: Bytes?) throws -> Bool {
        if let numbers { return numbers.contains(value?.number ?? 0) }
        switch condition {
        case .pattern(let pattern): return try pattern.matches(value ?? "")
        case .bound(let relation, let text): return relation.holds(value ?? "", text)
        }
    }
}
