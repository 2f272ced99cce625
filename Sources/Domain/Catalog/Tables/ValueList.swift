import Platform
import Text

/// A value's place in a `ValueList`. Rank zero is the empty value, which stands for a song that lacks the tag.
public typealias ValueRank = Int32

/// The distinct values of a tag. They lie in one block, each followed by a line feed, so that one `memmem` searches
/// them all.
public struct ValueList: Sendable {
    private static var separator: UInt8 { UInt8(ascii: "\n") }

    @usableFromInline var bytes: Bytes = "\n"
    /// Where each value starts, and where the next one would.
    @usableFromInline var starts: [Int32] = [0, 1]

    /// How many values there are, with the empty one.
    var count: Int { starts.count - 1 }
    var hasOnlyEmptyValue: Bool { count == 1 }
    /// The rank that the next appended value gets.
    var nextRank: ValueRank { ValueRank(clamping: count) }

    mutating func append(_ value: Span<UInt8>) {
        bytes.append(value)
        bytes.append(Self.separator)
        starts.append(Int32(clamping: bytes.count))
    }

    mutating func append(_ value: Bytes) {
        let array = value.array
        append(array.span)
    }

    subscript(rank: Int) -> Bytes { Bytes(bytes.array[range(of: rank)]) }

    /// Lends a value without copying it.
    @inlinable public func withValue(_ rank: Int, _ body: (Span<UInt8>) -> Void) {
        let array = bytes.array
        body(array.span.extracting(range(of: rank)))
    }

    /// Where a value lies in the block, without its line feed.
    @inlinable func range(of rank: Int) -> Range<Int> { Int(starts[rank])..<Int(starts[rank + 1]) - 1 }

    /// The same values at the same ranks, folded. `folding` must be one that ignores case.
    func folded(_ folding: Folding) -> ValueList {
        var folded = ValueList()
        folded.bytes.array.reserveCapacity(bytes.count + bytes.count / 8)
        // Most values are ASCII, which needs nothing but lower case.
        let lowercased = bytes.lowercasedASCII.array
        let span = lowercased.span
        for rank in 1..<count {
            let value = span.extracting(range(of: rank))
            var allBits: UInt8 = 0
            for index in value.indices { allBits |= value[index] }
            let isASCII = allBits < 0x80
            if isASCII { folded.append(value) } else { folded.append(folding.apply(to: self[rank])) }
        }
        return folded
    }

    /// Which values match, by rank. The list must be folded as the pattern is. The empty value never matches.
    func matches(_ pattern: TextPattern, cancellation: CancellationToken) throws -> [Bool] {
        switch pattern.comparison {
        case .equals: search(for: pattern.needle, after: "\n", before: "\n")
        case .startsWith: search(for: pattern.needle, after: "\n", before: "")
        case .contains: search(for: pattern.needle, after: "", before: "")
        case .regularExpression: try testEachValue(with: pattern, cancellation: cancellation)
        }
    }

    /// Which values hold the text, by rank. A line feed as `opening` or `closing` ties it to a value's start or end.
    private func search(for text: Bytes, after opening: Bytes, before closing: Bytes) -> [Bool] {
        var matches = [Bool](repeating: false, count: count)
        guard !text.contains(Self.separator) else { return matches }
        let needle = opening + text + closing
        var rank = 1
        while rank < count, let hit = bytes.offset(of: needle, from: Int(starts[rank]) - opening.count) {
            let startOfText = hit + opening.count
            while rank < count, starts[rank + 1] <= startOfText { rank += 1 }
            if rank < count { matches[rank] = true }
            rank += 1
        }
        return matches
    }

    private func testEachValue(with pattern: TextPattern, cancellation: CancellationToken) throws -> [Bool] {
        var matches = [Bool](repeating: false, count: count)
        for rank in 1..<count {
            try cancellation.check()
            matches[rank] = try pattern.matches(self[rank])
        }
        return matches
    }
}
