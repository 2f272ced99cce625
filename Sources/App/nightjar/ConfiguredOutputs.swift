import Configuration
import Model
import Platform
import Sound

/// The outputs of a configuration, as far as Nightjar has their types.
struct ConfiguredOutputs: Sendable {
    private(set) var all: [Output] = []
    /// What the log should say of the blocks, options and filters that have no effect.
    private(set) var warnings: [String] = []
    /// The names of the blocks that are meant to be heard, whatever their type.
    private let audibleNames: [Bytes]

    init(_ configuration: Configuration) throws {
        audibleNames = configuration.outputs.filter(Output.isAudible).map(\.name)
        for settings in configuration.outputs {
            do {
                let output = try Output(settings, filters: configuration.sound.filters)
                all.append(output)
                warnings += output.warnings.map { "\(settings.origin): output \"\(settings.name)\": \($0)" }
            } catch let error as Output.Unsupported {
                warnings.append("\(error)")
            }
        }
    }

    /// Asks the sound servers of these outputs, and logs those that do not answer. It may wait.
    /// Returns a fault if some output is meant to be heard, and none of those can work.
    func checkForSound(asking enabled: [Output]) -> Failure? {
        var workingNames = Set(all.map(\.name))
        for output in enabled {
            guard let fault = output.checkSoundServer() else { continue }
            Log.warning("\(fault)")
            if fault.isLasting { workingNames.remove(output.name) }
        }
        guard !audibleNames.isEmpty, workingNames.isDisjoint(with: audibleNames) else { return nil }
        let names = audibleNames.map { "\"\($0)\"" }.joined(separator: ", ")
        return Failure(.argument, "no audible output can work, so there will be no sound from \(names)")
    }
}
