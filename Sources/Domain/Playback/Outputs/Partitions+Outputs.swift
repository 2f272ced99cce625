import Model
import Platform
import Repositories
import Sound

/// The outputs, which the partitions share out among them, and their volumes.
extension Partitions {
    public var enabledOutputs: [Output] { outputs.filter(\.isEnabled).map(\.output) }

    public func statusOfOutputs(of player: Player) -> [OutputStatus] {
        outputsEverHeld[player.name, default: []].enumerated().map { number, listed in
            var status = listed.status(id: OutputID(number), seenFrom: player.name)
            // A device stays open for a while after a stop.
            if player.state.playback == .stop { status.signalPath = nil }
            return status
        }
    }

    /// `isWanted` is told whether the output is enabled now.
    public func switchOutput(_ id: OutputID, of player: Player, to isWanted: (Bool) -> Bool) throws {
        let listed = try output(id, of: player)
        let slot = listed.slot
        if let room = listed.room {
            if isWanted(room.isEnabled) != room.isEnabled { slot.output.rooms?.setEnabled(!room.isEnabled, room.id) }
            return
        }
        guard isWanted(slot.isEnabled) != slot.isEnabled else { return }
        slot.isEnabled.toggle()
        connectOutputs(of: player)
        let hasMixer = slot.output.canSetVolume
        announce(hasMixer ? [.outputs, .volume] : .outputs, in: player.name)
    }

    public func setAttribute(_ name: Bytes, to value: Bytes, ofOutput id: OutputID, of player: Player) throws {
        let listed = try output(id, of: player)
        if let room = listed.roomID {
            try listed.slot.output.rooms?.setAttribute(name, to: value, of: room)
        } else {
            try listed.slot.output.setAttribute(name, to: value)
            announce(.outputs, in: player.name)
        }
    }

    /// The folder of the equaliser that the output's block names.
    public func equalizerFolder(ofOutput id: OutputID, of player: Player) throws -> FilePath? {
        try wholeOutput(id, of: player).output.configuredEqualizer?.parent
    }

    public func setEqualizer(_ curve: EqualizerCurve?, ofOutput id: OutputID, of player: Player) throws {
        let slot = try wholeOutput(id, of: player)
        slot.output.equalizer = curve
        slot.chosenEqualizer = curve?.path ?? ""
        announce(.outputs, in: player.name)
    }

    public func moveOutput(named name: Bytes, to player: Player) throws {
        guard let slot = outputs.first(where: { $0.output.name == name }) else {
            let isRoom = outputs.flatMap(\.listedRooms).contains { $0.room?.name == name }
            throw isRoom ? Failure(.notPossible, "a room moves with its output") : Failure(.missing, "No such output")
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
            slot.output.rooms?.restore(state.rooms)
        }
        // All outputs begin in the default partition.
        outputsEverHeld[.default] = outputs.map { ListedOutput(slot: $0) }
        for player in players { connectOutputs(of: player) }
    }

    /// A client's choice holds until the configuration names another file than it did at the time.
    func restoreEqualizers(_ saved: [SavedOutput]) async {
        for state in saved {
            guard let slot = outputs.first(where: { $0.output.name == state.name }), let saved = state.equalizer,
                saved.configured == slot.output.configuredEqualizer ?? ""
            else { continue }
            slot.chosenEqualizer = saved.chosen
            do { slot.output.equalizer = try await EqualizerCurve.load(saved.chosen) } catch {
                Log.warning("the output \"\(state.name)\" cannot go back to its last equaliser: \(error)")
            }
        }
    }

    /// For when a room has come, gone or changed.
    func followRooms(of slot: OutputSlot) {
        for partition in outputsEverHeld.keys { outputsEverHeld[partition]?.removeAll(where: \.isForgotten) }
        list(slot.listedRooms, in: slot.partition)
        announce(.outputs, in: slot.partition)
    }

    private func list(_ entries: [ListedOutput], in partition: PartitionName) {
        let held = outputsEverHeld[partition, default: []]
        outputsEverHeld[partition] = held + entries.filter { !held.contains(where: $0.isSame) }
    }

    private func wholeOutput(_ id: OutputID, of player: Player) throws -> OutputSlot {
        let listed = try output(id, of: player)
        guard listed.roomID == nil else { throw Failure(.argument, "a room has the equaliser of its output") }
        return listed.slot
    }

    private func output(_ id: OutputID, of player: Player) throws -> ListedOutput {
        let held = outputsEverHeld[player.name, default: []]
        guard held.indices.contains(id.number), held[id.number].slot.partition == player.name else {
            throw Failure(.missing, "No such audio output")
        }
        return held[id.number]
    }

    /// Gives a player's engine the outputs that are now its own and enabled.
    private func connectOutputs(of player: Player) {
        let own = outputs(of: player)
        list(own.map { ListedOutput(slot: $0) } + own.flatMap(\.listedRooms), in: player.name)
        for slot in own { slot.output.setEnabled(slot.isEnabled) }
        player.engine.setOutputs(own.filter(\.isEnabled).map(\.output))
    }
}
