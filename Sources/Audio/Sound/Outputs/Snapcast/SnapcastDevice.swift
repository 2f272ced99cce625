import Model
import Platform

/// Sends sound to the rooms about a second before it is heard, each chunk with the moment of its hearing.
/// A pause makes the rooms drop what they hold; what was not heard is kept here and sent again.
final class SnapcastDevice: Device {
    /// Sound that goes on without a break. Its times come from its count of frames, so they never drift.
    private struct Run {
        let encoder: any ChunkEncoder
        /// When its first frame is heard.
        let start: Instant
        var frames: Int = 0
        var chunkCount: Int = 0
        /// The frames of silence at its end, while it drains.
        var paddingFrames: Int = 0
    }

    /// How long before it is heard new sound must be sent: time for the network, and for a client's card.
    private static let startTime: TimeSpan = .milliseconds(250)
    /// How far ahead the rooms are kept.
    private static let cushionTime: TimeSpan = .seconds(1)
    /// How much the rooms play before they are filled up again.
    private static let refillTime: TimeSpan = .milliseconds(200)
    /// A client loses the last sound unless this much follows it.
    private static let paddingTime: TimeSpan = .milliseconds(100)

    let format: AudioFormat
    private(set) var underrunCount: Int = 0

    private let codec: SnapcastCodec
    private let server: SnapcastServer
    private var run: Run?
    /// The latest sound of the run.
    private var recent: [UInt8] = []
    /// What a pause took from the rooms.
    private var unheard: ArraySlice<UInt8> = []

    init(format: AudioFormat, codec: SnapcastCodec, server: SnapcastServer) {
        self.format = format
        self.codec = codec
        self.server = server
        // The volume may have been set while nothing played.
        tellServer { $0.followRooms() }
    }

    deinit { discard() }

    var handover: Handover { Handover(format: format, codec: codec.rawValue) }
    var queuedFrames: Int { framesInRooms + unheard.count / format.frameBytes }
    var isRunning: Bool { timeAhead > .zero }
    /// A room that plays early needs its sound that much sooner.
    var leadTime: TimeSpan { Self.startTime - server.delays.value.lowerBound }

    var retryInterval: TimeSpan? {
        let isDraining = (run?.paddingFrames ?? 0) > 0
        return isDraining ? max(.zero, timeUntilDrained) : Self.refillTime
    }

    /// How long it is until the last sound is heard. It is below zero afterwards.
    private var timeAhead: TimeSpan { run.map { moment(of: $0.frames - $0.paddingFrames, in: $0) - .now } ?? .zero }
    private var framesInRooms: Int { max(0, format.frames(seconds: timeAhead.seconds)) }
    /// The padding must be over too, or a client would join the next run to it.
    private var timeUntilDrained: TimeSpan {
        run.map { moment(of: $0.frames, in: $0) + server.delays.value.upperBound - .now } ?? .zero
    }
    private var capacity: TimeSpan { Self.cushionTime - server.delays.value.lowerBound }

    func write(_ bytes: ArraySlice<UInt8>) throws -> Int {
        try restoreAfterPause()
        return unheard.isEmpty ? try play(bytes) : 0
    }

    func drain() throws -> Bool {
        try restoreAfterPause()
        guard unheard.isEmpty else { return false }
        if run?.paddingFrames == 0 {
            let frames = format.frames(seconds: Self.paddingTime.seconds) + SnapcastCodec.chunkFrames
            try send(ArraySlice(repeating: 0, count: frames * format.frameBytes))
            run?.paddingFrames = frames
        }
        if timeUntilDrained <= .zero { run = nil }
        return run == nil
    }

    func discard() {
        unheard = []
        cut()
    }

    private func cut() {
        guard run.take() != nil else { return }
        server.lastCut.value = .now
        tellServer { $0.cutSound() }
    }

    func setPaused(_ paused: Bool) {
        guard paused, let run else { return }
        let sound = recent.dropLast(run.paddingFrames * format.frameBytes)
        // It goes on from where the latest room was, so that none misses anything.
        let frames = max(0, format.frames(seconds: (timeAhead + server.delays.value.upperBound).seconds))
        let kept = sound.suffix(frames * format.frameBytes) + unheard
        discard()
        unheard = kept
    }

    func setVolume(_ percent: Int) { tellServer { $0.followRooms() } }

    private func restoreAfterPause() throws {
        if !unheard.isEmpty { unheard = unheard.dropFirst(try play(unheard)) }
    }

    /// Returns the number of bytes taken.
    private func play(_ bytes: ArraySlice<UInt8>) throws -> Int {
        try beginRunIfDry()
        let room = capacity - timeAhead
        // A few frames are not worth it, or the writer would never sleep.
        guard room.microseconds >= Self.refillTime.microseconds / 4 else { return 0 }
        let due = bytes.prefix(format.frames(seconds: room.seconds) * format.frameBytes)
        try send(due)
        run?.paddingFrames = 0
        return due.count
    }

    private func beginRunIfDry() throws {
        if let run {
            let endOfSent = moment(of: run.chunkCount * SnapcastCodec.chunkFrames, in: run)
            guard endOfSent + server.delays.value.lowerBound < .now else { return }
            if run.paddingFrames == 0 { underrunCount += 1 }
            cut()
        }
        let encoder = try codec.makeEncoder(for: format)
        let firstSending = max(.now, server.lastCut.value.map { $0 + SnapcastServer.expiryTime } ?? .now)
        run = Run(encoder: encoder, start: firstSending + leadTime)
        recent = []
        tellServer { [header = encoder.header] in $0.beginStream(header: header) }
    }

    private func send(_ frames: ArraySlice<UInt8>) throws {
        guard var run else { return }
        let chunks = try run.encoder.encode(frames).map { sound in
            let start = moment(of: run.chunkCount * SnapcastCodec.chunkFrames, in: run)
            run.chunkCount += 1
            let end = moment(of: run.chunkCount * SnapcastCodec.chunkFrames, in: run)
            return SnapcastChunk(sound, from: start, to: end)
        }
        run.frames += frames.count / format.frameBytes
        self.run = run
        remember(frames)
        if !chunks.isEmpty { tellServer { $0.send(chunks) } }
    }

    /// Keeps a copy for a pause. It lets twice as much gather as is needed, to move bytes seldom.
    private func remember(_ frames: ArraySlice<UInt8>) {
        recent += frames
        let mostAhead = Self.cushionTime + .milliseconds(Room.delays.count) + Self.startTime
        let limit = format.frames(seconds: mostAhead.seconds) * format.frameBytes
        if recent.count > 2 * limit { recent.removeFirst(recent.count - limit) }
    }

    private func moment(of frame: Int, in run: Run) -> Instant { run.start + .seconds(format.seconds(frames: frame)) }

    private func tellServer(_ call: @escaping @Loop (SnapcastServer) -> Void) {
        Loop.spawn { [server] in call(server) }
    }
}
