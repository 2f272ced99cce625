import Model
import Platform

/// One sticker of many songs, by their rows in a `SongTable`.
struct StickerColumn: Sendable {
    /// NaN where a song has no such sticker, and infinite where its value is no number.
    private var numbers: [Double] = []
    /// The values that are not a whole number in its usual spelling.
    private var texts: [SongRow: Bytes] = [:]

    mutating func set(_ value: Bytes?, of row: SongRow) {
        guard row >= 0, value != nil || row < numbers.count else { return }
        while numbers.count <= row { numbers.append(.nan) }
        let plain = value.flatMap(Self.plainNumber)
        numbers[Int(row)] = plain ?? value.map { $0.number ?? .infinity } ?? .nan
        if plain == nil || !texts.isEmpty { texts[row] = plain == nil ? value : nil }
    }

    /// Zero where the sticker is missing or is no number.
    @inline(__always) func number(of row: SongRow) -> Double {
        guard row < numbers.count, numbers[Int(row)].isFinite else { return 0 }
        return numbers[Int(row)]
    }

    func value(of row: SongRow) -> Bytes? {
        guard row < numbers.count, !numbers[Int(row)].isNaN else { return nil }
        return texts[row] ?? "\(Int(numbers[Int(row)]))"
    }

    func rows(among rows: [SongRow], passing test: StickerTest, cancellation: CancellationToken) throws -> [SongRow] {
        if let wanted = test.numbers { return rows.filter { wanted.contains(number(of: $0)) } }
        let passesIfMissing = try test.passes(nil)
        return try rows.filter { row in
            guard let value = value(of: row) else { return passesIfMissing }
            try cancellation.check()
            return try test.passes(value)
        }
    }

    /// For each of these rows, a key whose order is that of the values.
    func sortKeys(of rows: [SongRow]) -> [UInt32] {
        // Counts, ratings and times are their own keys.
        var keys = [UInt32](repeating: 0, count: rows.count)
        for (index, row) in rows.enumerated() where row < numbers.count && !numbers[Int(row)].isNaN {
            guard let key = UInt32(exactly: numbers[Int(row)]) else { return ranks(of: rows) }
            keys[index] = key
        }
        return keys
    }

    private func ranks(of rows: [SongRow]) -> [UInt32] {
        let values = rows.map { row -> (number: Double, text: Bytes) in
            let isText = row < numbers.count && numbers[Int(row)].isInfinite
            return isText ? (.infinity, texts[row] ?? "") : (number(of: row), Bytes())
        }
        let inOrder = values.indices.sorted { values[$0] < values[$1] }
        var ranks = [UInt32](repeating: 0, count: rows.count)
        for (previous, index) in zip(inOrder, inOrder.dropFirst()) {
            ranks[index] = ranks[previous] + (values[previous] == values[index] ? 0 : 1)
        }
        return ranks
    }

    private static func plainNumber(_ value: Bytes) -> Double? {
        let mostDigits = 12
        let hasLeadingZero = value.count > 1 && value[0] == "0"
        guard value.count <= mostDigits, !hasLeadingZero, value.allSatisfy(\.isDigit) else { return nil }
        return value.leadingInteger.map(Double.init)
    }
}
