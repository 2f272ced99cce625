import Model
import Platform

/// One connection to a `SnapcastServer`, and the messages that wait to be sent on it.
@Loop final class RoomConnection {
    private struct Outgoing {
        let message: Bytes
        let isSound: Bool
    }

    /// No client sends this many bytes at once.
    private static let mostInput: Int = 64 << 10
    /// With this many messages unsent, a client is ten seconds or more behind.
    private static let mostOutgoing: Int = 1000

    let socket: Descriptor
    /// Nil until its hello.
    var room: Room.ID?
    /// What it was last told.
    var settings: SnapcastMessage.Settings?
    /// Whether it has asked for the time. Until then it would drop sound as stale.
    var knowsTime: Bool = false
    /// Whether it is sent sound.
    private(set) var isListening: Bool = false
    private(set) var lastHeard: Instant = .now
    /// Why it must be dropped.
    private(set) var fault: String?

    private var reader: SnapcastReader = SnapcastReader()
    /// The socket has taken the first `sentCount` bytes of the first.
    private var outgoing: [Outgoing] = []
    private var sentCount: Int = 0
    /// The latest sound that it was given in the present format.
    private var lastChunk: SnapcastChunk?

    init(_ socket: Descriptor) { self.socket = socket }

    func fail(because reason: String) { fault = fault ?? reason }

    /// The requests that have come since the last call.
    func receive() -> [SnapcastReader.Request] {
        do {
            var input = Bytes()
            while let count = try socket.receive(into: &input, limit: Self.mostInput) {
                guard count > 0 else { throw Failure(.system, "it has hung up") }
                guard input.count < Self.mostInput else { throw Failure(.argument, "it sends too much") }
            }
            let requests = try reader.read(input)
            if !requests.isEmpty { lastHeard = .now }
            return requests
        } catch {
            fail(because: "\(error)")
            return []
        }
    }

    func beginListening(with chunks: [SnapcastChunk]) {
        isListening = true
        // libFLAC makes up for the blocks that it has missed with silence, which goes into this chunk.
        if lastChunk != nil, let first = chunks.first { send(first.message(overdueBy: .seconds(60))) }
        send(sound: chunks)
    }

    /// It follows settings that expire the sound.
    func endListening() {
        isListening = false
        dropUnsentSound()
        // A client keeps the last chunk that it has looked at, and would play it once its buffer is long again.
        // This one is too old for that, but not so old that it is dropped on arrival.
        if let lastChunk { send(lastChunk.message(overdueBy: .seconds(2))) }
    }

    func changeFormat(with header: Bytes) {
        dropUnsentSound()
        lastChunk = nil
        send(header)
    }

    func send(sound chunks: [SnapcastChunk]) {
        outgoing += chunks.map { Outgoing(message: $0.message, isSound: true) }
        lastChunk = chunks.last ?? lastChunk
        write()
    }

    /// It goes before the sound that waits, since a late answer would put the client's clock out.
    func send(_ message: Bytes) {
        let place = outgoing.indices.dropFirst(sentCount > 0 ? 1 : 0).first { outgoing[$0].isSound }
        outgoing.insert(Outgoing(message: message, isSound: false), at: place ?? outgoing.count)
        write()
    }

    private func dropUnsentSound() {
        let begunCount = sentCount > 0 ? 1 : 0
        outgoing = outgoing.prefix(begunCount) + outgoing.dropFirst(begunCount).filter { !$0.isSound }
    }

    /// Writes what the socket takes.
    func write() {
        do {
            while let message = outgoing.first?.message {
                sentCount += try socket.offer(message.array[sentCount...])
                guard sentCount == message.count else { break }
                outgoing.removeFirst()
                sentCount = 0
            }
            if outgoing.count > Self.mostOutgoing { fail(because: "it does not keep up") }
        } catch {
            fail(because: "\(error)")
        }
    }
}
