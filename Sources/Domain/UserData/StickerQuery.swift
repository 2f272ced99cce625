import Model
import Platform

/// A search for the stickers of one name.
public struct StickerQuery: Sendable {
    /// A test of a sticker's value. The raw values are the protocol's operators.
    public enum Comparison: String, Sendable {
        case equals = "="
        case less = "<"
        case greater = ">"
        case integerEquals = "eq"
        case integerLess = "lt"
        case integerGreater = "gt"
        case contains
        case startsWith = "starts_with"
    }

    /// What the matches are sorted by. The raw values are the protocol's names.
    public enum SortKey: String, Sendable {
        case uri, value
        case integer = "value_int"
    }

    public let domain: StickerDomain
    /// Where to search: a folder for songs, and otherwise the start of the target's name.
    public let base: Bytes
    /// The stickers' name.
    public let name: Bytes
    public var condition: (comparison: Comparison, operand: Bytes)?
    public var order: (key: SortKey, isDescending: Bool) = (.uri, false)
    public var window: Range<Int> = 0..<Int.max

    public init(domain: StickerDomain, base: Bytes, name: Bytes) {
        self.domain = domain
        self.base = base
        self.name = name
    }

    /// The folder that a search for songs is limited to.
    var folder: URI? { if case .song = domain, !base.isEmpty { URI(base) } else { nil } }

    func accepts(_ match: StickerMatch) -> Bool { isWithinBase(match.uri) && meetsCondition(match) }

    func precedes(_ left: StickerMatch, _ right: StickerMatch) -> Bool {
        order.isDescending ? isAscending(right, left) : isAscending(left, right)
    }

    private func isWithinBase(_ target: Bytes) -> Bool {
        if case .song = domain { return true }
        return target.lowercasedASCII.hasPrefix(base.lowercasedASCII)
    }

    private func meetsCondition(_ match: StickerMatch) -> Bool {
        guard let (comparison, operand) = condition else { return true }
        // An operand that is no number counts as greater than every number.
        let number = operand.number ?? .infinity
        switch comparison {
        case .equals: return match.value == operand
        case .less: return match.value < operand
        case .greater: return match.value > operand
        case .integerEquals: return Double(match.integer) == number
        case .integerLess: return Double(match.integer) < number
        case .integerGreater: return Double(match.integer) > number
        case .contains: return match.value.lowercasedASCII.includes(operand.lowercasedASCII)
        case .startsWith: return match.value.lowercasedASCII.hasPrefix(operand.lowercasedASCII)
        }
    }

    private func isAscending(_ left: StickerMatch, _ right: StickerMatch) -> Bool {
        switch order.key {
        case .uri: left.uri < right.uri
        case .value: left.value < right.value
        case .integer: left.integer < right.integer
        }
    }
}
