import Platform

/// The fewest insertions, deletions, substitutions and swaps of neighbours that turn one text into the other.
public func editDistance(_ first: Bytes, _ second: Bytes) -> Int {
    let left = Array(first.text.unicodeScalars)
    let right = Array(second.text.unicodeScalars)
    // Each row holds the distances from one prefix of `left` to every prefix of `right`.
    var rowBeforePrevious: [Int] = []
    var previous = Array(0...right.count)
    for row in left.indices {
        var current = [row + 1]
        for column in right.indices {
            let substitution = previous[column] + (left[row] == right[column] ? 0 : 1)
            let deletion = previous[column + 1] + 1
            let insertion = current[column] + 1
            var best = min(substitution, deletion, insertion)
            let isSwap = row > 0 && column > 0 && left[row] == right[column - 1] && left[row - 1] == right[column]
            if isSwap { best = min(best, rowBeforePrevious[column - 1] + 1) }
            current.append(best)
        }
        rowBeforePrevious = previous
        previous = current
    }
    return previous[right.count]
}
