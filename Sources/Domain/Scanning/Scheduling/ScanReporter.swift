import Platform

/// Shows a running job's progress: as a bar on a terminal, and otherwise as a line in the log now and then.
@Loop final class ScanReporter {
    /// Clients reload the whole library when they hear of a change, so a long scan reports only this often.
    private static let timeBetweenReports: TimeSpan = .seconds(5)
    private static let timeBetweenRedraws: TimeSpan = .milliseconds(100)
    private static let widestBar: Int = 40
    /// Less time left than this is shown in seconds.
    private static let shortestTimeInMinutes: TimeSpan = .seconds(120)

    private var timer: Loop.Timer?
    private var lastReport: Instant = .now

    /// `didReport` is called with each report until the job's end.
    func begin(_ progress: ScanProgress, didReport: @escaping @Loop () -> Void) {
        lastReport = .now
        show(progress, didReport: didReport)
    }

    func end(_ progress: ScanProgress) {
        timer?.cancel()
        Log.showProgress("")
        let status = progress.status
        Log.info(
            "Scan finished: \(status.songsRead) read, \(status.songsRemoved) removed, \(status.skipped.count) skipped")
    }

    private func show(_ progress: ScanProgress, didReport: @escaping @Loop () -> Void) {
        let columns = Log.terminalColumns
        if let columns {
            Log.showProgress(String(Self.bar(for: progress.status, columns: columns).prefix(columns - 1)))
        }
        if .now - lastReport >= Self.timeBetweenReports {
            if columns == nil { Log.info(progress.status.logLine) }
            lastReport = .now
            didReport()
        }
        timer = Loop.after(columns == nil ? Self.timeBetweenReports : Self.timeBetweenRedraws) {
            self.show(progress, didReport: didReport)
        }
    }

    private static func bar(for status: ScanStatus, columns: Int) -> String {
        guard status.phase != .listing, let readingSince = status.readingSince else { return status.logLine }
        let fraction = (Double(status.filesDone) / Double(max(1, status.filesTotal))).clamped(to: 0...1)
        var text = " \(status.filesDone)/\(status.filesTotal) files"
        if fraction > 0 {
            let secondsLeft = Int(saturating: (.now - readingSince).seconds * (1 - fraction) / fraction)
            text +=
                secondsLeft < shortestTimeInMinutes.wholeSeconds
                ? ", \(secondsLeft) s left" : ", \(secondsLeft / 60) min left"
        }
        // Two columns are for the brackets, and the last one stays free so that the line does not wrap.
        let reservedColumns = 3
        let width = (columns - text.count - reservedColumns).clamped(to: 0...widestBar)
        let filled = Int(fraction * Double(width))
        return "[" + String(repeating: "#", count: filled) + String(repeating: " ", count: width - filled) + "]" + text
    }
}
