import Library
import Model
import Platform
import Repositories
import Sound

/// All players, and the outputs that they share out among them.
@Loop public final class Partitions {
    @Loop public final class OutputSlot {
        public let output: Output
        public fileprivate(set) var isEnabled: Bool
        public fileprivate(set) var partition: Bytes = Partitions.defaultName

        init(output: Output) { (self.output, isEnabled) = (output, output.isEnabledByDefault) }
    }

    public nonisolated static let defaultName: Bytes = "default"
    public nonisolated static let limit: Int = 16

    public private(set) var players: [Player] = []
    public let outputs: [OutputSlot]

    private let library: Library
    private let sources: Sources
    private let events: Events
    private let lengthLimit: Int
    private let sound: SoundSettings
    private let keeper: StateKeeper
    private var hasChanged: Bool = false

    public init(
        outputs: [Output], library: Library, sources: Sources, userData: UserData, events: Events, lengthLimit: Int,
        sound: SoundSettings = SoundSettings()
    ) {
        self.sound = sound
        (self.outputs, self.library, self.sources) = (outputs.map(OutputSlot.init), library, sources)
        (self.events, self.lengthLimit, keeper) = (events, lengthLimit, StateKeeper(userData: userData))
        keeper.partitions = self
        addPlayer(named: Self.defaultName)
        for slot in self.outputs {
            slot.output.onOutsideVolumeChange {
                Loop.spawn {
                    self.player(named: slot.partition)?.changes.insert(.mixer)
                    self.settle()
                }
            }
        }
    }

    public var defaultPlayer: Player { players[0] }

    public func player(named name: Bytes) -> Player? { players.first { $0.name == name } }

    /// Brings back what was saved, and goes on playing if it was.
    public func restore(paused: Bool) async throws {
        let saved = try await keeper.load()
        for (state, _) in saved.players where player(named: state.partition) == nil {
            addPlayer(named: state.partition)
        }
        for state in saved.outputs {
            guard let slot = outputs.first(where: { $0.output.name == state.name }) else { continue }
            slot.isEnabled = state.isEnabled
            if player(named: state.partition) != nil { slot.partition = state.partition }
            if let volume = state.volume { slot.output.setVolume(volume.clamped(to: 0...100)) }
        }
        for player in players { connectOutputs(of: player) }
        for (state, entries) in saved.players {
            player(named: state.partition)?.restore(state, entries: entries, paused: paused)
        }
        if let mode = sound.replayGain { for player in players { player.changeOptions { $0.replayGain = mode } } }
        settle()
    }

    /// Ends a synchronous run of changes: cues what plays next, tells clients, and starts saving.
    /// Returns whether there was any change.
    @discardableResult
    public func settle() -> Bool {
        for player in players {
            if player.announcedVersion != player.queue.version { player.changes.insert(.queue) }
            guard !player.changes.isEmpty else { continue }
            player.announcedVersion = player.queue.version
            player.cueSuccessor()
            let changes = player.changes
            player.changes = []
            events.announce(changes, in: player.name)
            hasChanged = true
        }
        guard hasChanged else { return false }
        hasChanged = false
        keeper.saveSoon()
        return true
    }

    /// Returns once all changes so far are safe from a crash, or have failed to be saved and will be tried again.
    public func waitUntilSaved() async { await keeper.waitUntilSaved() }

    public func apply(_ changes: LibraryChanges) {
        for player in players { player.apply(changes) }
        settle()
        for player in players { player.cueSuccessor() }
    }

    public func shutDown() async {
        keeper.saveSoon()
        await keeper.waitUntilSaved()
        for player in players { player.engine.shutDown() }
    }

    // MARK: Partitions

    public nonisolated static func isValid(name: Bytes) -> Bool {
        (1...255).contains(name.count) && name.allSatisfy { $0.isLetter || $0.isDigit || $0 == "-" || $0 == "_" }
    }

    public func create(_ name: Bytes) throws {
        guard Self.isValid(name: name) else { throw Failure(.argument, "bad name") }
        guard player(named: name) == nil else { throw Failure(.exists, "name already exists") }
        guard players.count < Self.limit else { throw Failure(.unknown, "too many partitions") }
        addPlayer(named: name)
        // What was saved of an earlier partition of this name must go.
        player(named: name)?.queue.untouched = (0, 0)
        events.announce(.partition)
        hasChanged = true
    }

    public func delete(_ player: Player) throws {
        guard player !== defaultPlayer else { throw Failure(.unknown, "cannot delete the default partition") }
        guard outputs(of: player).isEmpty else { throw Failure(.unknown, "partition still has outputs") }
        player.stop()
        player.engine.shutDown()
        players.removeAll { $0 === player }
        events.announce(.partition)
        hasChanged = true
    }

    private func addPlayer(named name: Bytes) {
        let player = Player(name: name, library: library, sources: sources, lengthLimit: lengthLimit, sound: sound) {
            [weak self] event in
            self?.player(named: name)?.handle(event)
            self?.settle()
        }
        players.append(player)
    }

    // MARK: Outputs

    /// By output id. As in MPD, one that has moved on keeps its place, so that the others keep their ids.
    public func outputsEverHeld(by player: Player) -> [OutputSlot] { player.outputIndices.map { outputs[$0] } }

    private func outputs(of player: Player) -> [OutputSlot] { outputs.filter { $0.partition == player.name } }

    public func setEnabled(_ isEnabled: Bool, _ slot: OutputSlot) {
        guard slot.isEnabled != isEnabled, let player = player(named: slot.partition) else { return }
        slot.isEnabled = isEnabled
        connectOutputs(of: player)
        player.changes.formUnion(slot.output.volume == nil ? .output : [.output, .mixer])
    }

    public func setAttribute(_ name: Bytes, to value: Bytes, of slot: OutputSlot) throws {
        try slot.output.setAttribute(name, to: value)
        player(named: slot.partition)?.changes.insert(.output)
    }

    public func moveOutput(named name: Bytes, to player: Player) throws {
        guard let slot = outputs.first(where: { $0.output.name == name }) else {
            throw Failure(.missing, "No such output")
        }
        guard let previous = self.player(named: slot.partition), previous !== player else { return }
        slot.partition = player.name
        for player in [previous, player] { connectOutputs(of: player) }
        for player in players { player.changes.insert(.output) }
    }

    /// The mean of the enabled outputs that have a mixer.
    public func volume(of player: Player) -> Int? {
        var (sum, count) = (0, 0)
        for slot in outputs where slot.isEnabled && slot.partition == player.name {
            if let volume = slot.output.volume { (sum, count) = (sum + volume, count + 1) }
        }
        return count == 0 ? nil : sum / count
    }

    public func setVolume(_ percent: Int, of player: Player) throws {
        let mixers = outputs(of: player).filter { $0.isEnabled && $0.output.volume != nil }
        guard !mixers.isEmpty else { throw Failure(.unknown, "No mixer") }
        for slot in mixers { slot.output.setVolume(percent) }
        player.changes.insert(.mixer)
    }

    private func connectOutputs(of player: Player) {
        let held = outputs.indices.filter { player === defaultPlayer || outputs[$0].partition == player.name }
        player.outputIndices += held.filter { !player.outputIndices.contains($0) }
        for slot in outputs(of: player) { slot.output.setEnabled(slot.isEnabled) }
        player.engine.setOutputs(outputs(of: player).filter(\.isEnabled).map(\.output))
    }
}
