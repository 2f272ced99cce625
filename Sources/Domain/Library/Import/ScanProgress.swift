import Platform

/// How far a job has come. Its threads write here, and the loop reads.
public final class ScanProgress: Sendable {
    public enum Phase: String, Sendable { case listing, reading, done }

    public struct Figures: Sendable {
        public var phase: Phase = .listing
        public var filesDone: Int = 0
        public var filesTotal: Int = 0
        public var songsRead: Int = 0
        public var songsRemoved: Int = 0
        /// With the reasons. Past `skipLimit`, they are only logged.
        public var skipped: [Bytes: String] = [:]
        /// Why the index could not be written.
        public var failure: String?
        var readingSince: Double?
    }

    private static let skipLimit: Int = 10_000

    let state: Locked<Figures> = Locked(Figures())

    public var figures: Figures { state.value }

    func skip(_ uri: Bytes, because reason: some Any) {
        Log.warning("skipped \(uri): \(reason)")
        state.withLock { figures in
            if figures.skipped.count < Self.skipLimit { figures.skipped[uri] = "\(reason)" }
        }
    }
}

extension ScanProgress.Figures {
    var logLine: String {
        phase == .listing
            ? "Scanning: \(filesTotal) files found so far" : "Scanning: \(filesDone) of \(filesTotal) files"
    }

    func bar(columns: Int) -> String {
        guard phase != .listing, let readingSince else { return String(logLine.prefix(columns - 1)) }
        let fraction = (Double(filesDone) / Double(max(1, filesTotal))).clamped(to: 0...1)
        var text = " \(filesDone)/\(filesTotal) files"
        if fraction > 0 {
            let left = Int(saturating: (Time.monotonic - readingSince) * (1 - fraction) / fraction)
            text += left < 120 ? ", \(left) s left" : ", \(left / 60) min left"
        }
        let width = (columns - text.count - 3).clamped(to: 0...40)
        let filled = Int(fraction * Double(width))
        let bar = "[" + String(repeating: "#", count: filled) + String(repeating: " ", count: width - filled) + "]"
        return String((bar + text).prefix(columns - 1))
    }
}
