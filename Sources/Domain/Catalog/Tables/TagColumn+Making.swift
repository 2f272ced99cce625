import Platform

/// The columns that are made in memory. `ColumnTable` loads the others from the index.
extension TagColumn {
    /// A column in which no row has a value.
    convenience init(emptyRowCount: Int) {
        var cells = TagCells()
        cells.appendEmptyRows(count: emptyRowCount)
        self.init(values: ValueList(), cells: cells)
    }

    convenience init(valuesByRow: [[Bytes]]) {
        // An album's songs mostly agree, so each run of equal rows is looked up once.
        let runStarts = valuesByRow.indices.filter { $0 == 0 || valuesByRow[$0] != valuesByRow[$0 - 1] }
        let runEnds = runStarts.dropFirst() + [valuesByRow.count]

        var values = ValueList()
        var rankByValue: [Bytes: ValueRank] = [:]
        for value in Set(runStarts.flatMap { valuesByRow[$0] }).sorted() {
            rankByValue[value] = values.nextRank
            values.append(value)
        }

        var cells = TagCells()
        for (start, end) in zip(runStarts, runEnds) {
            var seen: Set<ValueRank> = []
            var distinctRanks: [ValueRank] = []
            for value in valuesByRow[start] {
                guard let rank = rankByValue[value], !seen.contains(rank) else { continue }
                seen.insert(rank)
                distinctRanks.append(rank)
            }
            cells.append(distinctRanks)
            cells.appendCopies(ofRow: start, count: end - start - 1)
        }
        self.init(values: values, cells: cells)
    }

    /// `primary`, with the values of `fallback` in the rows where it has none.
    convenience init(_ primary: TagColumn, fallback: TagColumn) {
        let merged = MergedValues(primary.values, fallback.values)
        var cells = TagCells(capacity: primary.cells.count)
        for (primaryCell, fallbackCell) in zip(primary.cells.byRow, fallback.cells.byRow) {
            let hasOwnValue = primaryCell != 0
            if hasOwnValue {
                cells.append(primaryCell, of: primary.cells, newRanks: merged.ranksOfFirst)
            } else {
                cells.append(fallbackCell, of: fallback.cells, newRanks: merged.ranksOfSecond)
            }
        }
        self.init(values: merged.values, cells: cells)
    }
}

/// The values of two sorted lists, in one sorted list that has each of them once.
private struct MergedValues {
    var values: ValueList = ValueList()
    /// The new rank of each of the first list's values, by its old one.
    var ranksOfFirst: [ValueRank] = [0]
    var ranksOfSecond: [ValueRank] = [0]

    init(_ first: ValueList, _ second: ValueList) {
        while true {
            let nextOfFirst = ranksOfFirst.count < first.count ? first[ranksOfFirst.count] : nil
            let nextOfSecond = ranksOfSecond.count < second.count ? second[ranksOfSecond.count] : nil
            guard var least = nextOfFirst ?? nextOfSecond else { return }
            if let nextOfSecond, nextOfSecond < least { least = nextOfSecond }
            if nextOfFirst == least { ranksOfFirst.append(values.nextRank) }
            if nextOfSecond == least { ranksOfSecond.append(values.nextRank) }
            values.append(least)
        }
    }
}
