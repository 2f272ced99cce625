import Model
import Platform
import Repositories

/// The result of `list`: a tree of tag values, flattened.
public struct TagListing: Sendable {
    /// Outermost first.
    public let levels: [(tag: Tag, values: ValueList)]
    public var lines: [(level: Int32, rank: Int32)] = []
}

public struct SongCount: Sendable {
    public var songs: Int = 0
    var milliseconds: Int = 0

    public var duration: TimeSpan { .milliseconds(milliseconds) }
}

/// Some rows of a table, in order.
public struct Selection {
    /// Groups multiply where songs have several values of each tag, so a listing may take only so many steps a row.
    private static let listingStepsPerRow: Int = 16

    let table: any SongTable
    var rows: [Int32]

    /// Songs that need not be in the library, such as those of a queue.
    init(songs: [Song]) {
        self.init(table: RowTable(songs: songs), rows: Array(0..<Int32(clamping: songs.count)))
    }

    init(table: any SongTable, rows: [Int32]) { (self.table, self.rows) = (table, rows) }

    /// Rows with equal keys keep their order.
    func sorted(by order: SortOrder?) throws -> [Int32] {
        guard let order else { return rows }
        let flip: UInt32 = order.isDescending ? .max : 0
        switch order.key {
        case .priority:
            return rows
        case .modified, .added:
            let numbers = try table.numbers(order.key == .added ? .added : .modified)
            return sorted { numbers[Int($0)] ^ flip }
        case .tag(let tag) where tag.isNumber:
            let column = try table.column(tag)
            let numbers = (0..<column.values.count).map { UInt32(clamping: column.values[$0].leadingInteger ?? 0) }
            return sorted { numbers[Int(column.firstRank(of: $0))] ^ flip }
        case .tag(let tag):
            let column = try table.column(tag)
            return sorted { UInt32(column.firstRank(of: $0)) ^ flip }
        }
    }

    func sorted(byKey key: (Int32) -> UInt32) -> [Int32] {
        var pairs = rows.map { pair(key($0), $0) }
        pairs.sortByHighHalf(from: 0)
        return pairs.map { Int32(truncatingIfNeeded: $0) }
    }

    public func total() throws -> SongCount {
        let durations = try table.numbers(.duration)
        return SongCount(songs: rows.count, milliseconds: rows.reduce(0) { $0 + Int(durations[Int($1)]) })
    }

    /// By rank; values that no selected song has count zero.
    public func totals(by tag: Tag) throws -> (values: ValueList, counts: [SongCount]) {
        let (column, durations) = (try table.column(tag), try table.numbers(.duration))
        var counts = [SongCount](repeating: SongCount(), count: column.values.count)
        for row in rows {
            column.forEachRank(of: row) { rank in
                counts[Int(rank)].songs += 1
                counts[Int(rank)].milliseconds += Int(durations[Int(row)])
            }
        }
        return (column.values, counts)
    }

    /// `tags` go from the outermost group to the listed tag; `window` counts values of the outermost.
    public func list(_ tags: [Tag], window: Range<Int>) throws -> TagListing {
        let columns = try tags.map(table.column)
        var listing = TagListing(levels: zip(tags, columns).map { ($0, $1.values) })
        // Each level's groups lie on one stack, above the run of the outer group that they divide.
        var stack = rowsDifferingFromTheirPredecessor(in: columns).map { pair(0, $0) }
        var work = 0

        func descend(into run: Range<Int>, level: Int) throws {
            let base = stack.count
            for index in run {
                let row = Int32(truncatingIfNeeded: stack[index])
                columns[level].forEachRank(of: row) { stack.append(pair(UInt32($0), row)) }
            }
            let top = stack.count
            work += top - base
            guard work < Self.listingStepsPerRow * max(rows.count, 100_000) else {
                throw Failure(.argument, "Too many groups to list")
            }
            stack.sortByHighHalf(from: base)
            var (start, ordinal) = (base, 0)
            while start < top {
                let rank = stack[start] >> 32
                var end = start + 1
                while end < top, stack[end] >> 32 == rank { end += 1 }
                if level > 0 || window.contains(ordinal) {
                    listing.lines.append((Int32(level), Int32(rank)))
                    if level + 1 < columns.count { try descend(into: start..<end, level: level + 1) }
                }
                (start, ordinal) = (end, ordinal + 1)
            }
            stack.removeLast(top - base)
        }
        try descend(into: stack.indices, level: 0)
        return listing
    }

    /// An album's songs follow each other and mostly agree, so this leaves about one row in ten.
    private func rowsDifferingFromTheirPredecessor(in columns: [TagColumn]) -> [Int32] {
        var differs = [Bool](repeating: false, count: rows.count)
        for cells in columns.map(\.cells) {
            var previous = Int32.min
            for (index, row) in rows.enumerated() {
                let cell = cells[Int(row)]
                if cell != previous { differs[index] = true }
                previous = cell
            }
        }
        var kept: [Int32] = []
        for (row, isKept) in zip(rows, differs) where isKept { kept.append(row) }
        return kept
    }

    private func pair(_ key: UInt32, _ row: Int32) -> UInt64 { UInt64(key) << 32 | UInt64(UInt32(row)) }
}

extension [UInt64] {
    /// A stable sort of the elements from `start` on. Long runs take a radix sort, which is ten times faster.
    mutating func sortByHighHalf(from start: Int) {
        guard count - start > 1 else { return }
        guard count - start > 256 else { return self[start...].sort { $0 >> 32 < $1 >> 32 } }
        var (source, target) = (Array(self[start...]), Array(repeating: 0, count: count - start))
        let varying = source.reduce(0) { $0 | ($1 ^ self[start]) }
        for shift: UInt64 in [32, 43, 54] where varying >> shift & 0x7FF != 0 {
            var places = [Int](repeating: 0, count: 0x800)
            for element in source { places[Int(element >> shift & 0x7FF)] += 1 }
            var total = 0
            for digit in places.indices { (places[digit], total) = (total, total + places[digit]) }
            for element in source {
                let digit = Int(element >> shift & 0x7FF)
                target[places[digit]] = element
                places[digit] += 1
            }
            swap(&source, &target)
        }
        replaceSubrange(start..., with: source)
    }
}
