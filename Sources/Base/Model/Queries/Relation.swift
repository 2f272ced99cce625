import Platform

/// How a number, a date or a text must stand to another. The raw values are the operators of filters.
public enum Relation: String, CaseIterable, Sendable {
    // One that starts another comes after it.
    case atMost = "<="
    case atLeast = ">="
    case less = "<"
    case greater = ">"

    @inlinable public func holds<Value: Comparable>(_ value: Value, _ bound: Value) -> Bool {
        switch self {
        case .atMost: value <= bound
        case .atLeast: value >= bound
        case .less: value < bound
        case .greater: value > bound
        }
    }
}
