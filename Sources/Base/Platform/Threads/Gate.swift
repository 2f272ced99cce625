/// Bounds how much work is under way at once, in all and in each folder. The rest waits its turn, and holds nothing.
///
/// A folder gets only a part of what the one above it may have. So work that hangs in one leaves room for its neighbours.
@Loop public final class Gate {
    /// Work that waits for room.
    private struct Waiter {
        let number: Int
        let folders: [Bytes]
        let continuation: UnsafeContinuation<Void, any Error>
    }

    private let limits: [Int]
    /// How much is under way in and below each folder that has any.
    private var counts: [Bytes: Int] = [:]
    private var waiters: [Waiter] = []
    private var lastNumber: Int = 0

    /// The first limit is for all work, the second for each top folder, and so on. Deeper folders have none of their own.
    public nonisolated init(limits: [Int]) { self.limits = limits }

    /// Runs `work` once there is room. `folder` is a relative path. If the task is cancelled first, it never starts.
    public func pass<Result>(in folder: Bytes = "", _ work: () async throws -> Result) async throws -> Result {
        let folders = foldersOnTheWay(to: folder)
        if hasRoom(in: folders) { count(1, in: folders) } else { try await waitForRoom(in: folders) }
        defer { leave(folders) }
        try Task.checkCancellation()
        return try await work()
    }

    /// One for each limit that applies, from the top down.
    private func foldersOnTheWay(to folder: Bytes) -> [Bytes] {
        let names = folder.pieces(between: "/").filter { !$0.isEmpty }
        return (0...names.count).prefix(limits.count).map { Array(names[..<$0]).joined(by: "/") }
    }

    private func hasRoom(in folders: [Bytes]) -> Bool {
        zip(folders, limits).allSatisfy { counts[$0, default: 0] < $1 }
    }

    private func count(_ change: Int, in folders: [Bytes]) {
        for folder in folders {
            let count = counts[folder, default: 0] + change
            counts[folder] = count > 0 ? count : nil
        }
    }

    private func waitForRoom(in folders: [Bytes]) async throws {
        lastNumber += 1
        let number = lastNumber
        try await withTaskCancellationHandler {
            try await withUnsafeThrowingContinuation { (continuation: UnsafeContinuation<Void, any Error>) in
                // Other tasks may have had a turn on the way here.
                guard !Task.isCancelled else { return continuation.resume(throwing: CancellationError()) }
                waiters.append(Waiter(number: number, folders: folders, continuation: continuation))
                admitOne()
            }
        } onCancel: {
            Loop.spawn { self.takeWaiter { $0.number == number }?.continuation.resume(throwing: CancellationError()) }
        }
    }

    /// The room that one piece of work leaves is enough for one other at most.
    private func leave(_ folders: [Bytes]) {
        count(-1, in: folders)
        admitOne()
    }

    private func admitOne() {
        guard let next = takeWaiter(where: { hasRoom(in: $0.folders) }) else { return }
        count(1, in: next.folders)
        next.continuation.resume()
    }

    private func takeWaiter(where isWanted: (Waiter) -> Bool) -> Waiter? {
        waiters.firstIndex(where: isWanted).map { waiters.remove(at: $0) }
    }
}
