import Model
import Platform
import Playback

/// Switching the outputs of the caller's partition, and making and deleting partitions.
public struct OutputEditor: Service {
    public nonisolated static let permission: Permissions = .admin

    private let caller: Caller
    private var partitions: Partitions { caller.backend.partitions }

    public init(_ grant: Grant) { caller = grant.caller }

    public func setEnabled(_ isEnabled: Bool, _ output: OutputID) throws {
        try partitions.switchOutput(output, of: caller.player) { _ in isEnabled }
    }

    public func toggle(_ output: OutputID) throws { try partitions.switchOutput(output, of: caller.player) { !$0 } }

    public func setAttribute(_ name: Bytes, to value: Bytes, of output: OutputID) throws {
        try partitions.setAttribute(name, to: value, ofOutput: output, of: caller.player)
    }

    /// Moves an output into the caller's partition.
    public func take(outputNamed name: Bytes) throws { try partitions.moveOutput(named: name, to: caller.player) }

    public func createPartition(_ name: PartitionName) throws { try partitions.create(name) }

    public func deletePartition(_ name: PartitionName) throws {
        guard name.isValid else { throw Failure(.argument, "bad name") }
        guard let player = partitions.player(named: name) else { throw Failure(.missing, "no such partition") }
        // The default one is refused for a better reason.
        let isInUse = name != .default && !caller.backend.events.callers(in: name).isEmpty
        guard !isInUse else { throw Failure(.notPossible, "partition still has clients") }
        try partitions.delete(player)
    }
}
