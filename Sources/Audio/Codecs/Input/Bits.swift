/// Reading the fields that headers pack into one number. Bit 0 is the lowest.
extension Int {
    /// The number in these bits.
    func bits(_ range: ClosedRange<Int>) -> Int {
        let mask = (1 << (range.upperBound - range.lowerBound + 1)) - 1
        return (self >> range.lowerBound) & mask
    }

    func hasBit(_ position: Int) -> Bool { (self >> position) & 1 != 0 }
}

extension UInt8 {
    func hasBit(_ position: Int) -> Bool { Int(self).hasBit(position) }
}
