import Model
import Platform

/// A run beside an MPD that uses the same files. It leaves those to MPD.
enum Trial {
    /// The configuration of the running MPD that shares files with `own`, if there is one.
    static func otherServer(beside own: Configuration, in environment: Environment) -> Configuration? {
        guard let file = own.file else { return nil }
        let processes = OtherProcess.all(named: "mpd")
        let others = processes.compactMap { configuration(of: $0, in: environment) }
        if let other = others.first(where: { !$0.writtenFiles.isDisjoint(with: own.writtenFiles) }) { return other }

        // Its process may be hidden or have another name. Then its own file, without our options, must tell.
        guard let written = try? Configuration(file: file, in: environment) else { return nil }
        let owner = written.pidFile.flatMap(OtherProcess.init(pidFile:))
        let ports = written.port == own.port ? [] : written.endpoints
        let isRunning =
            processes.contains { $0.id == owner?.id } || ports.contains(where: \.isListenedOn)
        return isRunning ? written : nil
    }

    private static func configuration(of mpd: OtherProcess, in ours: Environment) -> Configuration? {
        let theirs = Environment(
            variable: mpd.environment, workingDirectory: mpd.workingDirectory ?? "/", hostName: ours.hostName)
        let named = mpd.arguments.last { !$0.hasPrefix("-") }.map {
            Environment.absolute($0, from: theirs.workingDirectory)
        }
        // Another account's MPD does not show its environment, and is most likely the system's.
        let usual = mpd.environment("HOME") == nil ? ours.systemConfigurationFile : theirs.defaultConfigurationFile
        return (named ?? usual).flatMap { try? Configuration(file: $0, in: theirs) }
    }
}

extension Configuration {
    /// Gives up all that the other server has: its pid file, log, sockets, pipes and ports.
    mutating func becomeTrial(beside other: Configuration) {
        runningMPD = RunningMPD(endpoints: other.endpoints, access: other.access)
        if pidFile == other.pidFile { pidFile = nil }
        if logFile == other.logFile { logFile = nil }
        sessionSocket = nil
        // MPD goes on playing, and two players at once would startle.
        restoresPaused = true
        warnings.append(
            "MPD is running on the same files, so this is a trial: it starts paused, and leaves MPD's pid_file, log_file "
                + "and sockets alone. What you change in MPD carries over at a later start")
        let theirs = other.outputs.compactMap(\.outlet)
        for output in outputs where output.outlet.map(theirs.contains) == true {
            warnings.append("the output \"\(output.name)\" is MPD's, and is left out of the trial")
        }
        outputs.removeAll { $0.outlet.map(theirs.contains) == true }
        guard port != other.port else { return }
        endpoints.removeAll(where: other.endpoints.contains)
        if endpoints.isEmpty { endpoints = IPAddress.resolve("127.0.0.1").map { .tcp($0, port: port) } }
    }

    /// The files and folders that MPD writes to if it runs with this configuration.
    fileprivate var writtenFiles: Set<FilePath> {
        let playlists = playlistDirectory.isWithin(dataDirectory) ? nil : playlistDirectory
        return Set(mpdFiles.all + [pidFile, playlists].compactMap { $0 })
    }
}

extension OutputSettings {
    /// What two servers cannot both write to. Nil for an output that they can share.
    fileprivate var outlet: Bytes? {
        switch type {
        case "fifo": options["path"]
        case "pipe": options["command"]
        case "httpd": options["port"] ?? "8000"
        case "snapcast": options["port"] ?? "1704"
        default: nil
        }
    }
}
