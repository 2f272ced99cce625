import Model
import Platform

/// Tells whether sources are there just now, without ever waiting long for one that hangs.
@Loop final class SourceProbe {
    private static let patienceSeconds: Double = 1

    private let sources: Sources
    /// A probe that hangs is not followed by another.
    private var unanswered: [Bytes: Double] = [:]
    private var reasons: [Bytes: String] = [:]

    init(sources: Sources) { self.sources = sources }

    /// Why each source that is offline is so, by name. `hasSongs` tells an unmounted disk from an empty folder.
    func offlineReasons(hasSongs: (Source) -> Bool) async -> [Bytes: String] {
        let all = sources.all
        for source in all where unanswered[source.path] == nil {
            unanswered[source.path] = Time.monotonic
            let mayBeEmpty = !hasSongs(source)
            sources.workers(for: source.name).submit {
                var reason: String?
                do { try source.checkPresence(mayBeEmpty: mayBeEmpty) } catch { reason = "\(error)" }
                Loop.spawn { [reason] in (self.unanswered[source.path], self.reasons[source.path]) = (nil, reason) }
            }
        }
        var pause = 0.001
        while all.contains(where: { unanswered[$0.path].map { Time.monotonic - $0 < Self.patienceSeconds } ?? false }) {
            await Loop.sleep(pause)
            pause = min(2 * pause, 0.1)
        }
        return all.reduce(into: [:]) {
            $0[$1.name] = unanswered[$1.path] == nil ? reasons[$1.path] : "it does not respond"
        }
    }
}

extension Source {
    /// An empty folder is most often the mount point of a disk that is not mounted. May block.
    func checkPresence(mayBeEmpty: Bool) throws {
        let hasEntries: Bool
        do { hasEntries = try Files.hasVisibleEntries(path) } catch { throw Failure(.system, error.reason) }
        guard hasEntries || mayBeEmpty else { throw Failure(.system, "its folder is empty") }
    }
}
