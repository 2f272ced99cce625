import Model
import Platform

/// The state of one audio output, as it is kept across restarts.
public struct SavedOutput: Equatable, Sendable {
    public let name: Bytes
    public let isEnabled: Bool
    public let volume: Int?
    public let partition: PartitionName

    public init(name: Bytes, isEnabled: Bool, volume: Int?, partition: PartitionName) {
        self.name = name
        self.isEnabled = isEnabled
        self.volume = volume
        self.partition = partition
    }
}
