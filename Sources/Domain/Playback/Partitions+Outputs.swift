import Model
import Platform
import Repositories
import Sound

/// An output, and where it is plugged in.
@Loop final class OutputSlot {
    let output: Output
    var isEnabled: Bool
    var partition: PartitionName = .default

    init(output: Output) {
        self.output = output
        isEnabled = output.isEnabledByDefault
    }

    var saved: SavedOutput {
        SavedOutput(name: output.name, isEnabled: isEnabled, volume: output.chosenVolume, partition: partition)
    }
}

/// Names an output within one partition.
public struct OutputID: Hashable, Sendable {
    public let number: Int

    public init(_ number: Int) { self.number = number }
}

/// An output as one partition sees it.
public struct OutputStatus: Sendable {
    public let id: OutputID
    public let name: Bytes
    /// Nil if it has moved on to another partition. As in MPD it keeps its place, so that the others keep their ids.
    public let plugin: Bytes?
    public let isEnabled: Bool
    public let attributes: [(name: Bytes, value: Bytes)]
}

/// The outputs, which the partitions share out among them, and their volumes.
extension Partitions {
    public var enabledOutputs: [Output] { outputs.filter(\.isEnabled).map(\.output) }

    public func statusOfOutputs(of player: Player) -> [OutputStatus] {
        outputsEverHeld[player.name, default: []].enumerated().map { number, slot in
            let isHere = slot.partition == player.name
            return OutputStatus(
                id: OutputID(number), name: slot.output.name, plugin: isHere ? slot.output.plugin : nil,
                isEnabled: isHere && slot.isEnabled, attributes: isHere ? slot.output.attributes : [])
        }
    }

    /// `isWanted` is told whether the output is enabled now.
    public func switchOutput(_ id: OutputID, of player: Player, to isWanted: (Bool) -> Bool) throws {
        let slot = try output(id, of: player)
        guard isWanted(slot.isEnabled) != slot.isEnabled else { return }
        slot.isEnabled.toggle()
        connectOutputs(of: player)
        let hasMixer = slot.output.canSetVolume
        announce(hasMixer ? [.outputs, .volume] : .outputs, in: player.name)
    }

    public func setAttribute(_ name: Bytes, to value: Bytes, ofOutput id: OutputID, of player: Player) throws {
        try output(id, of: player).output.setAttribute(name, to: value)
        announce(.outputs, in: player.name)
    }

    public func moveOutput(named name: Bytes, to player: Player) throws {
        guard let slot = outputs.first(where: { $0.output.name == name }) else {
            throw Failure(.missing, "No such output")
        }
        guard let previous = self.player(named: slot.partition), previous !== player else { return }
        slot.partition = player.name
        connectOutputs(of: previous)
        connectOutputs(of: player)
        batch { for player in players { announce(.outputs, in: player.name) } }
    }

    /// The mean of the enabled outputs that have a mixer, in percent; nil if there is none.
    public func volume(of player: Player) -> Int? {
        var sum = 0
        var count = 0
        for slot in outputs where slot.isEnabled && slot.partition == player.name {
            guard let volume = slot.output.volume else { continue }
            sum += volume
            count += 1
        }
        return count == 0 ? nil : sum / count
    }

    public func setVolume(_ percent: Int, of player: Player) throws {
        let mixers = mixers(of: player)
        guard !mixers.isEmpty else { throw Failure(.notPossible, "No mixer") }
        for output in mixers { output.setVolume(percent) }
        announce(.volume, in: player.name)
    }

    /// A sound server tells its volume only once something plays, so there the change waits for that.
    public func changeVolume(by percent: Int, of player: Player) throws {
        let mixers = mixers(of: player)
        guard !mixers.isEmpty else { throw Failure(.system, "No mixer") }
        for output in mixers where output.volume == nil { output.changeVolumeOnceKnown(by: percent) }
        guard let old = volume(of: player), (old + percent).clamped(to: 0...100) != old else { return }
        for output in mixers where output.volume != nil { output.setVolume(old + percent) }
        announce(.volume, in: player.name)
    }

    private func mixers(of player: Player) -> [Output] {
        outputs(of: player).filter(\.isEnabled).map(\.output).filter(\.canSetVolume)
    }

    func outputs(of player: Player) -> [OutputSlot] { outputs.filter { $0.partition == player.name } }

    func restoreOutputs(_ saved: [SavedOutput]) {
        for state in saved {
            guard let slot = outputs.first(where: { $0.output.name == state.name }) else { continue }
            slot.isEnabled = state.isEnabled
            if player(named: state.partition) != nil { slot.partition = state.partition }
            if let volume = state.volume { slot.output.restore(chosenVolume: volume) }
        }
        // All outputs begin in the default partition.
        outputsEverHeld[.default] = outputs
        for player in players { connectOutputs(of: player) }
    }

    private func output(_ id: OutputID, of player: Player) throws -> OutputSlot {
        let held = outputsEverHeld[player.name, default: []]
        guard held.indices.contains(id.number), held[id.number].partition == player.name else {
            throw Failure(.missing, "No such audio output")
        }
        return held[id.number]
    }

    /// Gives a player's engine the outputs that are now its own and enabled.
    private func connectOutputs(of player: Player) {
        let own = outputs(of: player)
        let held = outputsEverHeld[player.name, default: []]
        outputsEverHeld[player.name] = held + own.filter { slot in !held.contains { $0 === slot } }
        for slot in own { slot.output.setEnabled(slot.isEnabled) }
        player.engine.setOutputs(own.filter(\.isEnabled).map(\.output))
    }
}
