import Model
import Platform

/// A search for the stickers of one name.
public struct StickerQuery: Sendable {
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

    public enum SortKey: String, Sendable {
        case uri, value
        case integer = "value_int"
    }

    public let domain: StickerDomain
    /// A folder for songs, and otherwise the start of the name.
    public let base: Bytes
    public let name: Bytes
    public var condition: (comparison: Comparison, operand: Bytes)?
    public var order: (key: SortKey, isDescending: Bool) = (.uri, false)
    public var window: Range<Int> = 0..<Int.max

    public init(domain: StickerDomain, base: Bytes, name: Bytes) {
        (self.domain, self.base, self.name) = (domain, base, name)
    }

    func accepts(_ match: StickerMatch) -> Bool {
        if case .song = domain {
            guard base.isEmpty || match.uri.hasPrefix(base + "/") else { return false }
        } else {
            guard match.uri.lowercasedASCII.hasPrefix(base.lowercasedASCII) else { return false }
        }
        guard let (comparison, operand) = condition else { return true }
        let number = operand.number
        switch comparison {
        case .equals: return match.value == operand
        case .less: return match.value < operand
        case .greater: return match.value > operand
        case .integerEquals: return Double(match.integer) == number
        case .integerLess: return Double(match.integer) < number ?? .infinity
        case .integerGreater: return Double(match.integer) > number ?? .infinity
        case .contains: return match.value.lowercasedASCII.includes(operand.lowercasedASCII)
        case .startsWith: return match.value.lowercasedASCII.hasPrefix(operand.lowercasedASCII)
        }
    }

    func precedes(_ left: StickerMatch, _ right: StickerMatch) -> Bool {
        let (left, right) = order.isDescending ? (right, left) : (left, right)
        return switch order.key {
        case .uri: left.uri < right.uri
        case .value: left.value < right.value
        case .integer: left.integer < right.integer
        }
    }
}
