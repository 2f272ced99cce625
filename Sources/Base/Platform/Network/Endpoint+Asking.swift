import Glibc

extension Endpoint {
    private static let answerLimit: Int = 256 << 20

    /// Sends a request to the server here, and returns all that it says until it hangs up.
    /// Nil if nobody listens, or if a step takes longer than `patience`, which is less than a second. It blocks.
    public func ask(_ request: Bytes, patience: TimeSpan) -> Bytes? {
        guard let socket = connect(patience: patience),
            send(socket.number, request.array, request.count, Int32(MSG_NOSIGNAL)) == request.count
        else { return nil }
        var answer = Bytes()
        while answer.count <= Self.answerLimit, let count = try? socket.receive(into: &answer, limit: 64 << 10) {
            if count == 0 { return answer }
        }
        return nil
    }

    /// Whether a connection is accepted here. It blocks.
    public var isListenedOn: Bool { connect(patience: .milliseconds(500)) != nil }

    private func connect(patience: TimeSpan) -> Descriptor? {
        let number = Glibc.socket(family, Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue), 0)
        guard number >= 0 else { return nil }
        let socket = Descriptor(owning: number)
        var limit = timeval(tv_sec: 0, tv_usec: patience.microseconds)
        for option in [SO_SNDTIMEO, SO_RCVTIMEO] {
            setsockopt(number, SOL_SOCKET, option, &limit, socklen_t(MemoryLayout<timeval>.size))
        }
        return withSocketAddress { Glibc.connect(number, $0, $1) } == 0 ? socket : nil
    }
}
