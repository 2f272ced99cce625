import Model
import Platform

/// How far a scan job has come.
public struct ScanStatus: Sendable {
    /// A scan first lists all folders, and then reads the files of those that have changed.
    public enum Phase: String, Sendable { case listing, reading, done }

    public var phase: Phase = .listing
    public var filesDone: Int = 0
    public var filesTotal: Int = 0
    /// Why the index could not be written.
    public var failure: String?
    var songsRead: Int = 0
    var songsRemoved: Int = 0
    /// What has been left out, with the reasons.
    var skipped: [URI: String] = [:]
    var readingSince: Instant?

    var logLine: String {
        phase == .listing
            ? "Scanning: \(filesTotal) files found so far" : "Scanning: \(filesDone) of \(filesTotal) files"
    }
}

/// A job's status, which its threads write and the loop reads.
final class ScanProgress: Sendable {
    /// How many skipped files are remembered. The others are only logged.
    private static let skipLimit: Int = 10_000
    /// A larger scan names its songs only in a log file. After so many lines, systemd's journal drops warnings too.
    private static let journalLimit: Int = 5000

    private let shared: Locked<ScanStatus> = Locked(ScanStatus())

    var status: ScanStatus { shared.value }

    func update(_ change: (inout ScanStatus) -> Void) { shared.withLock(change) }

    func beginReading() {
        update { status in
            status.phase = .reading
            if status.readingSince == nil { status.readingSince = .now }
        }
    }

    /// Logs new songs in MPD's words. On a terminal, those of the first scan would push all else out of sight.
    func logAdditions(of uris: [URI], isFirstScan: Bool) {
        let isTooMuch =
            (isFirstScan && Log.terminalColumns != nil) || (status.filesTotal > Self.journalLimit && !Log.isInFile)
        if !isTooMuch { Log.info(each: uris.map { "update: added \($0)" }) }
    }

    /// Logs and remembers that a file or folder is left out. Both passes of a scan may say so.
    @Sendable func skip(_ uri: URI, because reason: String) {
        let isNews = shared.withLock { status in
            guard status.skipped[uri] != reason else { return false }
            if status.skipped.count < Self.skipLimit { status.skipped[uri] = reason }
            return true
        }
        if isNews { Log.warning("skipped \(uri): \(reason)") }
    }

    /// What has moved or vanished since the scan saw its name is no fault. The next scan finds out about it.
    func skip(_ uri: URI, unlessMovedOn error: any Error) {
        let hasMovedOn = (error as? SystemError)?.isMissingFile == true
        if !hasMovedOn { skip(uri, because: "\(error)") }
    }
}
