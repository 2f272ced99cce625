/// A row with the number that it is sorted by.
struct KeyedRow {
    /// The key is in the high half and the row in the low half, so that a sort moves plain integers.
    private let bits: UInt64

    init(key: UInt32, row: SongRow) { bits = UInt64(key) << 32 | UInt64(UInt32(row)) }

    var key: UInt32 { UInt32(truncatingIfNeeded: bits >> 32) }
    var row: SongRow { SongRow(truncatingIfNeeded: bits) }
}

extension [KeyedRow] {
    /// Longer runs take a radix sort, which is ten times faster.
    private static var longestComparisonSort: Int { 256 }
    /// Three digits of this size cover a key.
    private static var bitsPerDigit: Int { 11 }

    /// Sorts the elements from `start` on. Those with equal keys keep their order.
    mutating func sortByKey(from start: Int = 0) {
        let length = count - start
        guard length > 1 else { return }
        if length > Self.longestComparisonSort {
            radixSort(from: start)
        } else {
            self[start...].sort { $0.key < $1.key }
        }
    }

    /// Makes one stable pass for each digit of the keys, the lowest first.
    private mutating func radixSort(from start: Int) {
        var source = Array(self[start...])
        var target = Array(repeating: KeyedRow(key: 0, row: 0), count: source.count)
        let firstKey = source[0].key
        let varyingBits = source.reduce(0) { $0 | ($1.key ^ firstKey) }
        let digitCount = 1 << Self.bitsPerDigit

        for shift in stride(from: 0, to: UInt32.bitWidth, by: Self.bitsPerDigit) {
            func digit(of key: UInt32) -> Int { Int(key &>> shift) & (digitCount - 1) }
            let isSameInAllKeys = digit(of: varyingBits) == 0
            if isSameInAllKeys { continue }

            // First how many elements have each digit, and then where the next of them goes.
            var places = [Int](repeating: 0, count: digitCount)
            for element in source { places[digit(of: element.key)] += 1 }
            var total = 0
            for index in places.indices {
                let elementCount = places[index]
                places[index] = total
                total += elementCount
            }
            for element in source {
                let index = digit(of: element.key)
                target[places[index]] = element
                places[index] += 1
            }
            swap(&source, &target)
        }
        replaceSubrange(start..., with: source)
    }
}
