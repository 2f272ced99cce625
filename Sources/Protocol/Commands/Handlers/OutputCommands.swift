import Model
import Platform
import Playback
import Sound
import Wire

/// Outputs, and the partitions that they belong to.
extension Command {
    static let outputCommands: [Command] = [
        Command("outputs", .read, 0...0, .immediate { session, _ in session.listOutputs() }),
        Command("enableoutput", .admin, 1...1, .immediate { try $0.switchOutput($1[0]) { _ in true } }),
        Command("disableoutput", .admin, 1...1, .immediate { try $0.switchOutput($1[0]) { _ in false } }),
        Command("toggleoutput", .admin, 1...1, .immediate { try $0.switchOutput($1[0]) { !$0 } }),
        Command(
            "outputset", .admin, 3...3,
            .immediate { try $0.services.partitions.setAttribute($1[1], to: $1[2], of: $0.output($1[0])) }),
        Command(
            "moveoutput", .admin, 1...1,
            .immediate { try $0.services.partitions.moveOutput(named: $1[0], to: $0.player) }),

        Command("partition", .read, 1...1, .immediate { try $0.enterPartition($1[0]) }),
        Command(
            "listpartitions", .read, 0...0,
            .immediate { session, _ in
                for player in session.services.partitions.players { session.lines.line("partition", player.name) }
            }),
        Command("newpartition", .admin, 1...1, .immediate { try $0.services.partitions.create($1[0]) }),
        Command("delpartition", .admin, 1...1, .immediate { try $0.deletePartition($1[0]) }),
    ]
}

extension Session {
    fileprivate func output(_ id: Bytes) throws -> Partitions.OutputSlot {
        let (outputs, index) = (services.partitions.outputsEverHeld(by: player), try id.asUnsigned())
        guard index < outputs.count, outputs[index].partition == player.name else {
            throw Failure(.missing, "No such audio output")
        }
        return outputs[index]
    }

    fileprivate func listOutputs() {
        for (id, slot) in services.partitions.outputsEverHeld(by: player).enumerated() {
            let isHere = slot.partition == player.name
            lines.line("outputid", id)
            lines.line("outputname", slot.output.name)
            lines.line("plugin", isHere ? slot.output.plugin : "dummy")
            lines.line("outputenabled", isHere && slot.isEnabled)
            for (name, value) in slot.output.attributes where isHere { lines.line("attribute", name + "=" + value) }
        }
    }

    fileprivate func switchOutput(_ id: Bytes, to state: (Bool) -> Bool) throws {
        let slot = try output(id)
        services.partitions.setEnabled(state(slot.isEnabled), slot)
    }

    fileprivate func enterPartition(_ name: Bytes) throws {
        guard let target = services.partitions.player(named: name) else {
            throw Failure(.missing, "partition does not exist")
        }
        guard target !== player else { return }
        player = target
        hear([.queue, .player, .mixer, .output, .options])
    }

    fileprivate func deletePartition(_ name: Bytes) throws {
        guard Partitions.isValid(name: name) else { throw Failure(.argument, "bad name") }
        guard let target = services.partitions.player(named: name) else { throw Failure(.missing, "no such partition") }
        guard name == Partitions.defaultName || !services.sessions.values.contains(where: { $0.player === target })
        else {
            throw Failure(.unknown, "partition still has clients")
        }
        try services.partitions.delete(target)
    }
}
