import Model
import Platform

/// The result of `list`: a tree of tag values, flattened.
public struct TagListing: Sendable {
    /// One depth of the tree.
    public struct Level: Sendable {
        public let tag: Tag
        public let values: ValueList
    }

    /// One node of the tree. The lines of its subtree follow it.
    public struct Line: Sendable {
        /// An index into `levels`.
        public let level: Int32
        /// The value's rank among those of its level.
        public let rank: ValueRank
    }

    /// Outermost first.
    public let levels: [Level]
    public let lines: [Line]
}

extension Selection {
    /// Groups the songs by `tags`, which go from the outermost group to the listed tag.
    /// `window` counts values of the outermost.
    public func list(_ tags: [Tag], window: Range<Int>) throws -> TagListing {
        let columns = try tags.map(table.column)
        var grouper = Grouper(columns: columns, window: window, rowCount: rows.count)
        try grouper.group(rowsDifferingFromTheirPredecessor(in: columns))
        let levels = zip(tags, columns).map { TagListing.Level(tag: $0, values: $1.values) }
        return TagListing(levels: levels, lines: grouper.lines)
    }

    /// The rows that can add to a listing. An album's songs follow each other and mostly agree, so this leaves about
    /// one row in ten.
    private func rowsDifferingFromTheirPredecessor(in columns: [TagColumn]) -> [SongRow] {
        var differs = [Bool](repeating: false, count: rows.count)
        for cells in columns.map(\.cells.byRow) {
            var previous = TagCells.Cell.min
            for (index, row) in rows.enumerated() {
                let cell = cells[Int(row)]
                if cell != previous { differs[index] = true }
                previous = cell
            }
        }
        var kept: [SongRow] = []
        for (row, isKept) in zip(rows, differs) where isKept { kept.append(row) }
        return kept
    }
}

/// Makes the lines of a listing: it sorts rows by one tag, and divides each run of equal values by the next.
private struct Grouper {
    /// Groups multiply where songs have several values of each tag, so a listing may take only so many steps a row.
    private static let stepsPerRow: Int = 16
    /// A smaller selection may take as many steps as one of this size.
    private static let leastRowsForLimit: Int = 100_000

    private(set) var lines: [TagListing.Line] = []

    private let columns: [TagColumn]
    private let window: Range<Int>
    private var stepsLeft: Int
    /// The rows of each level, keyed by their ranks. They lie above the run of the outer group that they divide.
    private var stack: [KeyedRow] = []

    init(columns: [TagColumn], window: Range<Int>, rowCount: Int) {
        self.columns = columns
        self.window = window
        stepsLeft = Self.stepsPerRow * max(rowCount, Self.leastRowsForLimit)
    }

    mutating func group(_ rows: [SongRow]) throws {
        stack = rows.map { KeyedRow(key: 0, row: $0) }
        try divide(stack.indices, level: 0)
    }

    /// Adds a line for each value that the rows in this run of the stack have, followed by its inner groups.
    private mutating func divide(_ run: Range<Int>, level: Int) throws {
        let pushed = try pushSorted(run, by: columns[level])
        var start = pushed.lowerBound
        var groupIndex = 0
        while start < pushed.upperBound {
            let rank = stack[start].key
            var end = start + 1
            while end < pushed.upperBound, stack[end].key == rank { end += 1 }
            let isShown = level > 0 || window.contains(groupIndex)
            if isShown {
                lines.append(TagListing.Line(level: Int32(level), rank: ValueRank(rank)))
                if level + 1 < columns.count { try divide(start..<end, level: level + 1) }
            }
            start = end
            groupIndex += 1
        }
        stack.removeLast(pushed.count)
    }

    /// Pushes each row of the run once for each of its values, sorted by rank. Returns where they lie.
    private mutating func pushSorted(_ run: Range<Int>, by column: TagColumn) throws -> Range<Int> {
        let base = stack.count
        for index in run {
            let row = stack[index].row
            column.forEachRank(of: row) { stack.append(KeyedRow(key: UInt32($0), row: row)) }
        }
        stepsLeft -= stack.count - base
        guard stepsLeft > 0 else { throw Failure(.argument, "Too many groups to list") }
        stack.sortByKey(from: base)
        return base..<stack.count
    }
}
