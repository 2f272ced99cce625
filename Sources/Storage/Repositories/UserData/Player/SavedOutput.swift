import Model
import Platform

/// The state of one audio output, as it is kept across restarts.
public struct SavedOutput: Equatable, Sendable {
    /// The file that a client has chosen, and the one that the configuration named at the time. Empty for none.
    public struct Equalizer: Equatable, Sendable {
        public let chosen: FilePath
        public let configured: FilePath

        public init(chosen: FilePath, configured: FilePath) {
            self.chosen = chosen
            self.configured = configured
        }
    }

    public let name: Bytes
    public let isEnabled: Bool
    public let volume: Int?
    public let partition: PartitionName
    public var rooms: [Room] = []
    /// Nil while the configuration's counts.
    public var equalizer: Equalizer?

    public init(name: Bytes, isEnabled: Bool, volume: Int?, partition: PartitionName) {
        self.name = name
        self.isEnabled = isEnabled
        self.volume = volume
        self.partition = partition
    }
}
