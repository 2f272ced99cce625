/// What the player wants of every output.
struct TransportState: Sendable {
    /// Whether sound should flow.
    enum Mode: Sendable { case stopped, paused, playing }

    /// A number that changes whenever what the devices hold must be thrown away, as on a seek or a stop.
    var generation: Int = 0
    var mode: Mode = .stopped

    /// Whether an output that last saw this generation should go on playing.
    func isPlaying(generation: Int) -> Bool { mode == .playing && generation == self.generation }
}
