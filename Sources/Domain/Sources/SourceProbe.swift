import Model
import Platform

/// Tells whether sources are there just now, without ever waiting long for one that hangs.
@Loop public final class SourceProbe {
    /// The latest check of one source's folder.
    private enum Check {
        /// It has not come back yet. A check that hangs is not followed by another.
        case running(since: Instant)
        case online
        case offline(reason: String)
    }

    /// How long a check may take before its source counts as offline.
    private static let timeLimit: TimeSpan = .seconds(1)
    private static let timeThatAnAnswerCounts: TimeSpan = .seconds(10)
    /// The pauses between looks at the running checks double from the first to the longest.
    private static let firstPause: TimeSpan = .milliseconds(1)
    private static let longestPause: TimeSpan = .milliseconds(100)

    private let sources: SourceMap
    private var checks: [FilePath: Check] = [:]

    public init(sources: SourceMap) { self.sources = sources }

    /// Why each source that is offline is so, by name. `hasSongs` tells an unmounted disk from an empty folder.
    /// `latestAnswer` tells one that is slow from one that hangs, where other work has heard from it.
    public func offlineReasons(hasSongs: (Source) -> Bool, latestAnswer: (Source) -> Instant?) async -> [URI: String] {
        let all = sources.all
        for source in all where startOfRunningCheck(of: source) == nil {
            startCheck(of: source, mayBeEmpty: !hasSongs(source))
        }
        var pause = Self.firstPause
        while all.contains(where: { isWorthWaiting(for: $0) }) {
            await Loop.sleep(for: pause)
            pause = min(pause + pause, Self.longestPause)
        }
        var reasons: [URI: String] = [:]
        for source in all { reasons[source.name] = offlineReason(of: source, latestAnswer: latestAnswer(source)) }
        return reasons
    }

    private func startCheck(of source: Source, mayBeEmpty: Bool) {
        checks[source.path] = .running(since: .now)
        Loop.spawn { [self] in
            do {
                try await sources.read(in: source.name) { try source.checkPresence(mayBeEmpty: mayBeEmpty) }
                checks[source.path] = .online
            } catch {
                checks[source.path] = .offline(reason: "\(error)")
            }
        }
    }

    private func startOfRunningCheck(of source: Source) -> Instant? {
        guard case .running(let start) = checks[source.path] else { return nil }
        return start
    }

    private func isWorthWaiting(for source: Source) -> Bool {
        guard let start = startOfRunningCheck(of: source) else { return false }
        return .now - start < Self.timeLimit
    }

    private func offlineReason(of source: Source, latestAnswer: Instant?) -> String? {
        switch checks[source.path] {
        case .running:
            latestAnswer.map { .now - $0 < Self.timeThatAnAnswerCounts } == true ? nil : Unresponsive().description
        case .offline(let reason): reason
        case .online, nil: nil
        }
    }
}
