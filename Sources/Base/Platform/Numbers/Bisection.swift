extension Range<Int> {
    /// The end of the run of numbers at the start that pass the test. No later one may pass it.
    @inlinable public func endOfRun(where passes: (Int) -> Bool) -> Int {
        var unknown = self
        while !unknown.isEmpty {
            let middle = unknown.lowerBound + unknown.count / 2
            unknown = passes(middle) ? middle + 1..<unknown.upperBound : unknown.lowerBound..<middle
        }
        return unknown.lowerBound
    }
}
