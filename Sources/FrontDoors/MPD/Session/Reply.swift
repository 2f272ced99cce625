import Platform

/// The reply that is being written. Long parts are streamed, so a client that does not read costs two buffers.
@Loop final class Reply {
    typealias Stream = @Loop () async throws -> Void

    private static let flushSize: Int = 64 << 10

    let buffer: ReplyBuffer = ReplyBuffer()
    unowned let sink: any ReplySink
    /// The buffer that is being sent while `buffer` is filled.
    private var spare: ReplyBuffer?
    /// Its result is whether the client took the part.
    private var sending: Task<Bool, Never>?
    /// Streams that an immediate command left for later, each with the text that goes before it.
    private var postponed: [(before: Bytes, stream: Stream)] = []
    /// How many rows those streams hold on to.
    private(set) var postponedRows: Int = 0

    init(sink: any ReplySink) { self.sink = sink }

    var isFull: Bool { buffer.output.count >= Self.flushSize }

    func flushIfFull() async throws {
        guard isFull else { return }
        try await finishSending()
        await Loop.yield()
        // This part goes out while a worker writes the next.
        let part = spare ?? ReplyBuffer()
        spare = part
        swap(&part.output, &buffer.output)
        sending = Loop.spawn { [sink] in (try? await sink.send(part)) != nil }
    }

    private func finishSending() async throws {
        let wasSent = await sending.take()?.value ?? true
        if !wasSent { throw ClientGone() }
    }

    /// Waits for the part that is being sent. Afterwards, all that is unsent is in `buffer`.
    func finish() async throws {
        guard sending != nil else { return }
        defer { spare = nil }
        try await finishSending()
    }

    /// Leaves a long part of the reply until the turn is over. The stream must capture a snapshot of what it shows.
    func postpone(rows: Int, _ stream: @escaping Stream) {
        postponed.append((buffer.output.bytes, stream))
        // The closure and the text before it take memory too.
        postponedRows += rows + 100 + buffer.output.count / 16
        buffer.output.truncate(to: 0)
    }

    func streamPostponed() async throws {
        guard !postponed.isEmpty else { return }
        let parts = exchange(&postponed, with: [])
        let tail = buffer.output.bytes
        postponedRows = 0
        buffer.output.truncate(to: 0)
        for part in parts {
            buffer.output.append(part.before)
            try await part.stream()
            try await flushIfFull()
        }
        buffer.output.append(tail)
    }

    /// Writes one or a few lines for each item.
    func stream<Items: Sequence>(_ items: Items, _ write: (Items.Element) -> Void) async throws {
        for item in items {
            write(item)
            if isFull { try await flushIfFull() }
        }
    }
}
