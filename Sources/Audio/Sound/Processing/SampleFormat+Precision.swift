import Model

extension SampleFormat {
    /// The widest integers that the format holds exactly. A 32-bit float has a mantissa of 24 bits.
    var exactBits: Int { bits ?? 24 }

    /// Whether every value of `other` is one of these.
    func holds(_ other: SampleFormat) -> Bool {
        guard let otherBits = other.bits else { return self == other }
        return otherBits <= exactBits
    }
}
