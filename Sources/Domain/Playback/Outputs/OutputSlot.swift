import Model
import Platform
import Repositories
import Sound

/// An output, and where it is plugged in.
@Loop final class OutputSlot {
    let output: Output
    var isEnabled: Bool
    var partition: PartitionName = .default
    /// The equaliser that a client has chosen. It is kept even while its file cannot be read.
    var chosenEqualizer: FilePath?

    init(output: Output) {
        self.output = output
        isEnabled = output.isEnabledByDefault
    }

    var saved: SavedOutput {
        var saved = SavedOutput(
            name: output.name, isEnabled: isEnabled, volume: output.chosenVolume, partition: partition)
        saved.rooms = output.rooms?.all ?? []
        saved.equalizer = chosenEqualizer.map {
            SavedOutput.Equalizer(chosen: $0, configured: output.configuredEqualizer ?? "")
        }
        return saved
    }

    /// Its rooms, as clients see them.
    var listedRooms: [ListedOutput] { output.rooms?.all.map { ListedOutput(slot: self, roomID: $0.id) } ?? [] }
}

/// One entry of `outputs`: an output, or one of its rooms.
@Loop struct ListedOutput {
    let slot: OutputSlot
    var roomID: Room.ID?

    var room: Room? { roomID.flatMap { slot.output.rooms?[$0] } }
    var isForgotten: Bool { roomID != nil && room == nil }

    func isSame(as other: ListedOutput) -> Bool { slot === other.slot && roomID == other.roomID }

    func status(id: OutputID, seenFrom partition: PartitionName) -> OutputStatus {
        let output = slot.output
        var status = OutputStatus(id: id, name: room?.name ?? output.name)
        guard slot.partition == partition else { return status }
        status.plugin = output.plugin
        if let room, let rooms = output.rooms {
            status.isEnabled = room.isEnabled
            status.attributes = rooms.attributes(of: room)
            let hearsSound = slot.isEnabled && room.isEnabled && rooms.isConnected(room.id)
            status.signalPath = hearsSound ? output.signalPath : nil
            status.signalPath?.roomVolume = room.volume
        } else {
            status.isEnabled = slot.isEnabled
            status.attributes = output.attributes
            status.signalPath = slot.isEnabled ? output.signalPath : nil
        }
        return status
    }
}
