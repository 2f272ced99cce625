import Platform

/// An output's place in the timeline.
struct OutputCursor: Sendable {
    typealias ID = Int

    /// What the output is doing with the current track.
    enum Stage: Sendable {
        case playing
        /// It sleeps until there is more sound.
        case starved
        /// It has taken the last sample.
        case atEnd
        /// Its device has played the last sample.
        case drained
    }

    let id: ID
    let output: Output
    /// Wakes the output's thread.
    let wakeSignal: WakeSignal = WakeSignal()
    /// How many seconds of the current track it has taken. Nil while it is broken or stalled: then nobody waits for
    /// it, and it comes back in at what is being heard.
    var position: Double?
    var stage: Stage = .playing
    var failure: String?

    var isWorking: Bool { position != nil }
    var hasTakenAll: Bool { stage == .atEnd || stage == .drained }

    mutating func move(to position: Double?) {
        self.position = position
        stage = .playing
    }
}
