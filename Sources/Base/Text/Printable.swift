import Platform

extension Bytes {
    /// The text made fit for one protocol line: control characters become spaces, invalid UTF-8 becomes `?`,
    /// and the text is cut between characters after at most `limit` bytes.
    public func printable(limit: Int) -> Bytes {
        if count <= limit, isASCIIWithoutControls { return self }
        var result = Bytes()
        var parser = Unicode.UTF8.ForwardParser()
        var input = array.makeIterator()
        while true {
            let lengthBefore = result.count
            switch parser.parseScalar(from: &input) {
            case .valid(let units): result.array += units.lazy.map { Swift.max($0, UInt8(ascii: " ")) }
            case .error(let length): result.array += repeatElement(UInt8(ascii: "?"), count: length)
            case .emptyInput: return result
            }
            if result.count > limit { return result.first(lengthBefore) }
        }
    }

    /// Whether `printable` would leave the text as it is.
    public func isPrintable(limit: Int) -> Bool { self == printable(limit: limit) }

    private var isASCIIWithoutControls: Bool { array.allSatisfy { $0 >= UInt8(ascii: " ") && $0 < 0x80 } }
}
