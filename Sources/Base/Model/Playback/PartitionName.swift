import Platform

/// Names a partition: a player with a queue and outputs of its own.
public struct PartitionName: Hashable, Sendable, CustomStringConvertible {
    /// The partition that always exists, and that every client starts in.
    public static let `default`: PartitionName = PartitionName("default")

    private static let validLengths: ClosedRange<Int> = 1...255

    public let bytes: Bytes

    public init(_ bytes: Bytes) { self.bytes = bytes }

    public var isValid: Bool {
        let hasOnlyNameCharacters = bytes.allSatisfy { $0.isLetter || $0.isDigit || $0 == "-" || $0 == "_" }
        return hasOnlyNameCharacters && Self.validLengths.contains(bytes.count)
    }

    public var description: String { bytes.text }
}
