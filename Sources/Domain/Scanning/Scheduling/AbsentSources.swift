import Model
import Platform
import Sources

/// The sources that their last scan could not reach.
/// Nothing tells of a disk's return, so while one is away, and only then, the server wakes to look.
@Loop final class AbsentSources {
    private static let timeBetweenLooks: TimeSpan = .seconds(10)

    var names: Set<URI> = []

    private let sources: SourceMap
    private let probe: SourceProbe
    private var timer: Loop.Timer?

    init(sources: SourceMap, probe: SourceProbe) {
        self.sources = sources
        self.probe = probe
    }

    /// Calls `didReturn` once, with the first sources that are back. A later call takes this one's place.
    func awaitReturn(_ didReturn: @escaping @Loop ([URI]) -> Void) {
        timer?.cancel()
        names.formIntersection(sources.all.map(\.name))
        guard !names.isEmpty else { return }
        timer = Loop.after(Self.timeBetweenLooks) {
            Loop.spawn { [self] in
                let stillAway = await probe.offlineReasons(hasSongs: { _ in true }).keys
                let returned = names.subtracting(stillAway)
                if returned.isEmpty { awaitReturn(didReturn) } else { didReturn(Array(returned)) }
            }
        }
    }
}
