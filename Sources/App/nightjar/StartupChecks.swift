import Configuration
import Model
import Platform
import Sound

/// The checks that need more than the text of a configuration. None of them writes, listens or plays.
enum StartupChecks {
    /// Makes all the checks, for `--check`. It throws what would stop a start or its sound, and logs what a start would warn of.
    static func everything(in configuration: Configuration) throws {
        try partitions(in: configuration)
        let outputs = try ConfiguredOutputs(configuration)
        for warning in outputs.warnings + configuration.warnings { Log.warning(warning) }
        try foldersForNewFiles(in: configuration)
        try musicFolders(in: configuration)
        if let fault = outputs.checkForSound(asking: outputs.all.filter(\.isEnabledByDefault)) { throw fault }
    }

    /// Checks that the log, the pid file and each socket have a folder to be made in.
    private static func foldersForNewFiles(in configuration: Configuration) throws {
        var files = [configuration.logFile, configuration.pidFile].compactMap { $0 }
        for case .unix(let path) in configuration.endpoints where path.isAbsolute { files.append(path) }
        for file in files where Files.kind(file.parent) != .folder {
            throw Failure(.system, "cannot create \(file): there is no folder \(file.parent)")
        }
    }

    /// Checks that the music can be read. After the first start, a folder that cannot only brings a warning.
    private static func musicFolders(in configuration: Configuration) throws {
        let hasRunBefore = Files.kind(configuration.dataDirectory) == .folder
        let folders = [configuration.musicDirectory].compactMap { $0 } + configuration.sources.map(\.path)
        for folder in folders {
            do { _ = try Files.hasVisibleEntries(folder) } catch {
                let message = "cannot read the music folder \(folder): \(error.reason)"
                guard hasRunBefore else { throw Failure(.system, message) }
                Log.warning(message)
            }
        }
    }

    /// Checks the names and the number of the partitions.
    static func partitions(in configuration: Configuration) throws {
        var names: Set<PartitionName> = [.default]
        for (name, origin) in configuration.partitions {
            guard PartitionName(name).isValid else {
                throw Failure(.argument, "\(origin): partition: a name has only letters, digits, - and _")
            }
            names.insert(PartitionName(name))
            guard names.count <= Limits.partitions else {
                throw Failure(.argument, "\(origin): partition: there can be only \(Limits.partitions)")
            }
        }
    }
}
