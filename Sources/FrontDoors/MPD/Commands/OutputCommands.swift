import Model
import Platform
import Playback
import Services

/// Outputs, and the partitions that they belong to.
enum OutputCommands {
    static let all: [Command] = [
        .immediate("outputs", 0...0, using: PlayerReader.self, listOutputs),
        .immediate("enableoutput", 1...1, using: OutputEditor.self) { outputs, call in
            try outputs.setEnabled(true, OutputID(call[0].asUnsigned()))
        },
        .immediate("disableoutput", 1...1, using: OutputEditor.self) { outputs, call in
            try outputs.setEnabled(false, OutputID(call[0].asUnsigned()))
        },
        .immediate("toggleoutput", 1...1, using: OutputEditor.self) { outputs, call in
            try outputs.toggle(OutputID(call[0].asUnsigned()))
        },
        .prepared("outputset", 3...3, using: OutputEditor.self) { outputs, call in
            let change = try await outputs.prepareAttribute(call[1], to: call[2], of: OutputID(call[0].asUnsigned()))
            return PreparedChange(songCount: 0, make: change)
        },
        .immediate("moveoutput", 1...1, using: OutputEditor.self) { outputs, call in
            try outputs.take(outputNamed: call[0])
        },

        .immediate("partition", 1...1, using: PlayerReader.self) { player, call in
            try player.enter(PartitionName(call[0]))
        },
        .immediate("listpartitions", 0...0, using: PlayerReader.self) { player, call in
            for name in player.partitionNames { call.lines.line("partition", name.bytes) }
        },
        .immediate("newpartition", 1...1, using: OutputEditor.self) { outputs, call in
            try outputs.createPartition(PartitionName(call[0]))
        },
        .immediate("delpartition", 1...1, using: OutputEditor.self) { outputs, call in
            try outputs.deletePartition(PartitionName(call[0]))
        },
    ]

    @Loop private static func listOutputs(_ player: PlayerReader, _ call: CommandCall) {
        let lines = call.lines
        for output in player.outputs {
            lines.line("outputid", output.id.number)
            lines.line("outputname", output.name)
            lines.line("plugin", output.plugin ?? "dummy")
            lines.line("outputenabled", output.isEnabled)
            for (name, value) in output.attributes { lines.line("attribute", name + "=" + value) }
        }
    }
}
