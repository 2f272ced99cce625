import HTTP
import Platform

/// One connection to a `StreamServer`, and the sound that waits to be sent on it.
@Loop final class StreamClient {
    /// What the connection is being used for.
    enum Stage {
        /// Its request has not come yet.
        case connecting
        /// It was refused, or asked for the headers only.
        case answered
        case listening
        /// Its stream has ended, and it is taking the rest.
        case finishing
    }

    /// A part of the stream that the HTTP server has not taken yet.
    private struct Piece {
        let bytes: Bytes
        let queuedAt: Instant
    }

    /// How long a piece may wait for room in the socket.
    private static let longestLag: TimeSpan = .seconds(5)

    let connection: HTTPConnection
    let id: HTTPConnection.ID
    private(set) var stage: Stage = .connecting
    /// Closes the connection, unless it is listening.
    var deadline: Loop.Timer?

    private var writer: ResponseWriter?
    /// Nil for a listener that wants no titles. Its pieces share their storage with those of the others.
    private var interleaver: ICYInterleaver?
    /// The first piece is the one that is being written.
    private var queue: [Piece] = []

    init(_ connection: HTTPConnection) {
        self.connection = connection
        id = connection.id
    }

    /// Whether it reads too slowly to keep up with the stream.
    var isLagging: Bool { queue.first.map { Instant.now - $0.queuedAt >= Self.longestLag } ?? false }

    /// Sends a response that no sound follows.
    func answer(with response: Response, through writer: ResponseWriter) {
        stage = .answered
        writer.respond(response)
        writer.finish()
    }

    func beginListening(with response: Response, through writer: ResponseWriter, wantsTitles: Bool) {
        stage = .listening
        self.writer = writer
        interleaver = wantsTitles ? ICYInterleaver() : nil
        writer.respond(response)
    }

    func send(_ sound: Bytes, titleBlock: Bytes) {
        let bytes = interleaver?.interleave(sound, titleBlock: titleBlock) ?? sound
        let isWriting = !queue.isEmpty
        queue.append(Piece(bytes: bytes, queuedAt: .now))
        if !isWriting { Loop.spawn { await self.writeQueue() } }
    }

    /// Ends the response after all that is queued.
    func finishListening() {
        stage = .finishing
        if queue.isEmpty { writer?.finish() }
    }

    /// Ends the connection at once.
    func close() {
        deadline.take()?.cancel()
        writer.take()?.abort()
        connection.shutDown()
    }

    private func writeQueue() async {
        while let writer, let piece = queue.first {
            let isConnected = await writer.write(piece.bytes)
            // The server's watch on the socket drops a client that has gone.
            guard isConnected else { return }
            queue.removeFirst()
        }
        if stage == .finishing { writer?.finish() }
    }
}
