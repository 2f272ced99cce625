import Platform

/// Some encoded sound, and when it is heard. All rooms share its message.
struct SnapcastChunk: Sendable {
    let sound: Bytes
    let end: Instant
    let message: Bytes

    init(_ sound: Bytes, from start: Instant, to end: Instant) {
        self.sound = sound
        self.end = end
        message = SnapcastMessage.chunk(sound, heardAt: start)
    }

    /// A message that a client decodes and never plays.
    func message(overdueBy lateness: TimeSpan) -> Bytes {
        SnapcastMessage.chunk(sound, heardAt: .now + (.zero - lateness))
    }
}
