import Platform
import Testing

@Suite struct WorkerPoolTests {
    @Test func cancellingATaskStopsItsRunningJobAndDropsItsWaitingOne() async throws {
        let pool = WorkerPool(name: "test")
        let (starts, didStart) = AsyncStream.makeStream(of: Void.self)
        let running = Task {
            try await pool.run { (token: CancellationToken) in
                didStart.yield()
                while true { try token.check() }
            }
        }
        for await _ in starts { break }
        let hasRun = Locked(false)
        let waiting = Task { try await pool.run { hasRun.value = true } }

        waiting.cancel()
        running.cancel()
        await #expect(throws: CancellationError.self) { try await running.value }
        await #expect(throws: CancellationError.self) { try await waiting.value }
        #expect(try await pool.run { hasRun.value } == false)
    }
}
