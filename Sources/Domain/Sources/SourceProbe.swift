import Model
import Platform

/// Tells whether sources are there just now, without ever waiting long for one that hangs.
@Loop public final class SourceProbe {
    private static let patience: TimeSpan = .seconds(1)

    private let sources: SourceMap
    /// A probe that hangs is not followed by another.
    private var unanswered: [FilePath: Instant] = [:]
    private var reasons: [FilePath: String] = [:]

    public init(sources: SourceMap) { self.sources = sources }

    /// Why each source that is offline is so, by name. `hasSongs` tells an unmounted disk from an empty folder.
    public func offlineReasons(hasSongs: (Source) -> Bool) async -> [URI: String] {
        let all = sources.all
        for source in all where unanswered[source.path] == nil {
            unanswered[source.path] = .now
            let mayBeEmpty = !hasSongs(source)
            sources.workers(for: source.name).submit {
                var reason: String?
                do { try source.checkPresence(mayBeEmpty: mayBeEmpty) } catch { reason = "\(error)" }
                Loop.spawn { [reason] in (self.unanswered[source.path], self.reasons[source.path]) = (nil, reason) }
            }
        }
        var pause: TimeSpan = .milliseconds(1)
        while all.contains(where: { unanswered[$0.path].map { .now - $0 < Self.patience } ?? false }) {
            await Loop.sleep(for: pause)
            pause = min(pause + pause, .milliseconds(100))
        }
        return all.reduce(into: [:]) {
            $0[$1.name] = unanswered[$1.path] == nil ? reasons[$1.path] : "it does not respond"
        }
    }
}

extension Source {
    /// An empty folder is most often the mount point of a disk that is not mounted. May block.
    public func checkPresence(mayBeEmpty: Bool) throws {
        let hasEntries: Bool
        do { hasEntries = try Files.hasVisibleEntries(path) } catch { throw Failure(.system, error.reason) }
        guard hasEntries || mayBeEmpty else { throw Failure(.system, "its folder is empty") }
    }
}
