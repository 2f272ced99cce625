import Configuration
import DataFiles
import Model
import Platform

/// `nightjar --kill`. It goes by the data folder, so it needs no `pid_file`, and never stops an MPD that shares one.
enum KillCommand {
    private static let patience: TimeSpan = .seconds(10)
    private static let timeBetweenLooks: TimeSpan = .milliseconds(20)

    /// Returns once the server has ended.
    static func stopServer(of configuration: Configuration) throws {
        let folder = configuration.dataDirectory
        guard try DataFolder.isInUse(folder) else {
            throw Failure(.missing, "no Nightjar is running on the data folder \(folder)")
        }
        // An id that was written in a container may be another program's here.
        let candidates = [DataFolder.lockPath(in: folder), configuration.pidFile].compactMap { $0 }
        let ownName = OtherProcess(id: Process.id).name
        guard let server = candidates.compactMap(OtherProcess.init(pidFile:)).first(where: { $0.name == ownName })
        else {
            throw Failure(.missing, "the process that uses the data folder \(folder) cannot be seen from here")
        }
        try server.terminate()
        let deadline = Instant.now + patience
        while try DataFolder.isInUse(folder) {
            guard Instant.now < deadline else { throw Failure(.system, "process \(server.id) has not ended yet") }
            WakeSignal().wait(upTo: timeBetweenLooks)
        }
    }
}
