/// The version of a queue in which each position last got another entry, or its entry changed.
///
/// One edit can shift a million entries, so a whole block of positions gets its version in one step.
struct PositionVersions: Sendable {
    private static let blockLength: Int = 1024

    /// A position's version is the higher of its own and its block's. One that is beyond an array has zero there.
    private var own: [[UInt32]] = []
    private var ofBlocks: [UInt32] = []

    subscript(position: Int) -> UInt32 {
        let (block, offset) = position.quotientAndRemainder(dividingBy: Self.blockLength)
        guard block < ofBlocks.count else { return 0 }
        return own[block].isEmpty ? ofBlocks[block] : max(ofBlocks[block], own[block][offset])
    }

    /// The version must be the highest so far.
    mutating func set(_ positions: Range<Int>, to version: UInt32) {
        guard let last = positions.last else { return }
        let missingCount = max(0, last / Self.blockLength + 1 - ofBlocks.count)
        ofBlocks += repeatElement(0, count: missingCount)
        own += repeatElement([], count: missingCount)
        for block in positions.lowerBound / Self.blockLength...last / Self.blockLength {
            let start = block * Self.blockLength
            let part = positions.clamped(to: start..<start + Self.blockLength)
            if part.count == Self.blockLength {
                ofBlocks[block] = version
            } else {
                if own[block].isEmpty { own[block] = [UInt32](repeating: 0, count: Self.blockLength) }
                for position in part { own[block][position - start] = version }
            }
        }
    }
}
