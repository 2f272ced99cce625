import Platform

/// Syncs files and folders to their disk soon after they have changed, so that no request waits for that.
final class DeferredSync: Sendable {
    private static let delay: TimeSpan = .seconds(1)

    private let thread: WorkerPool = WorkerPool(name: "sync")
    private let waiting: Locked<Set<FilePath>> = Locked([])

    func schedule(_ paths: FilePath...) {
        let isFirst = waiting.withLock { waiting in
            defer { waiting.formUnion(paths) }
            return waiting.isEmpty
        }
        guard isFirst else { return }
        Loop.spawn { [self] in
            await Loop.sleep(for: Self.delay)
            thread.submit(synchronize)
        }
    }

    @Sendable private func synchronize() {
        for path in waiting.withLock({ exchange(&$0, with: []) }) {
            do { try Files.synchronize(path) } catch {
                if !error.isMissingFile { Log.warnOnce("a power cut could lose changes to your playlists: \(error)") }
            }
        }
    }
}
