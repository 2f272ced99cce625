import Model
import Platform
import Playback
import Sound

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

    /// Reads what the value names, and returns the change to make.
    public func prepareAttribute(_ name: Bytes, to value: Bytes, of output: OutputID) async throws
        -> @Loop () throws -> Void
    {
        guard name == "equalizer" else {
            return { try partitions.setAttribute(name, to: value, ofOutput: output, of: caller.player) }
        }
        let curve = try await EqualizerCurve.load(equalizerPath(named: value, for: output))
        return { try partitions.setEqualizer(curve, ofOutput: output, of: caller.player) }
    }

    /// Anyone may choose a file beside the configured one. Only the owner may name any other.
    private func equalizerPath(named name: Bytes, for output: OutputID) throws -> FilePath {
        let folder = try partitions.equalizerFolder(ofOutput: output, of: caller.player)
        let given = FilePath(name)
        guard !name.isEmpty else { return given }
        guard !name.hasLineBreak, !name.contains(0) else { throw Failure.malformedPath }
        guard let path = given.isAbsolute ? given : folder.map({ $0 / name }) else {
            throw Failure(.argument, "name the file by its whole path, since the output's block names no equalizer")
        }
        let isBesideConfigured = folder.flatMap(path.relative(to:)).map { FilePath($0).isConfined } ?? false
        guard isBesideConfigured || caller.isOwner else {
            throw Failure(.permission, "from another machine, a file outside the equalizer's folder needs a password")
        }
        return path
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
