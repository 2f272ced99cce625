extension Comparable {
    /// The nearest value within the limits.
    @inlinable public func clamped(to limits: ClosedRange<Self>) -> Self {
        min(max(self, limits.lowerBound), limits.upperBound)
    }
}

extension Int {
    /// Rounds a number, and never traps: NaN becomes zero, and the result is small enough to add and scale.
    @inlinable public init(saturating value: Double) {
        self = value.isNaN ? 0 : Int(value.clamped(to: -1e15...1e15).rounded())
    }
}
