import Model
import Platform
import Sources

/// The sources, and the disks inside sources, that their last scan could not reach.
/// Not every return is announced, so while one is away, and only then, the server wakes to look.
@Loop final class AbsentDisks {
    private static let timeBetweenLooks: TimeSpan = .seconds(10)

    var uris: Set<URI> = []

    private let sources: SourceMap
    private var timer: Loop.Timer?
    /// The disks at which a look has not come back. One that hangs is not followed by another.
    private var beingLookedAt: Set<URI> = []

    init(sources: SourceMap) { self.sources = sources }

    /// Calls `didReturn` with each disk that is back, for as long as any is away. A later call takes this one's place.
    func awaitReturn(_ didReturn: @escaping @Loop (URI) -> Void) {
        timer?.cancel()
        guard !uris.isEmpty else { return }
        timer = Loop.after(Self.timeBetweenLooks) { [self] in
            for uri in uris where beingLookedAt.insert(uri).inserted {
                Loop.spawn { [self] in
                    if await isThere(uri) && uris.contains(uri) { didReturn(uri) }
                    beingLookedAt.remove(uri)
                }
            }
            awaitReturn(didReturn)
        }
    }

    private func isThere(_ uri: URI) async -> Bool {
        guard let path = sources.source(of: uri)?.path(of: uri) else { return false }
        return (try? await sources.read(in: uri) { try Files.hasVisibleEntries(path) }) == true
    }
}
