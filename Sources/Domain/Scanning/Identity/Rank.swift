/// How well two songs fit: a row of signs, of which each decides only where those before it are equal.
struct Rank: Comparable, Sendable {
    private let signs: [Int]

    init(_ signs: [Bool], then numbers: [Int] = []) { self.signs = signs.map { $0 ? 1 : 0 } + numbers }

    static func < (left: Rank, right: Rank) -> Bool { left.signs.lexicographicallyPrecedes(right.signs) }
}
