import Model

/// An open device, and the sound that is on its way there.
final class OpenDevice {
    private static let cdRate: Int = 44100
    private static let cdChannels: Int = 2

    let device: any Device

    /// The format that the device was asked for. Its own may differ.
    private let requested: AudioFormat
    private var converter: Converter
    /// Converted sound, of which the device has taken the first `sentCount` bytes.
    private var bytes: [UInt8] = []
    private var sentCount: Int = 0
    /// The buffer that the last chunk came from.
    private var lastBuffer: TrackBuffer.ID?
    /// Whether sound has been added since the last drain or discard.
    private var needsDrain: Bool = false

    init(_ device: any Device, requested: AudioFormat, quality: SoundSettings.ResamplerQuality) {
        self.device = device
        self.requested = requested
        converter = Converter(to: device.format, quality: quality)
    }

    private var unsentCount: Int { bytes.count - sentCount }

    /// Whether it has had no sound since it was opened.
    var isUnused: Bool { lastBuffer == nil }
    var hasUnsent: Bool { unsentCount > 0 }
    /// Whether to add more before sending, so that the device is woken once for all that it has room for.
    var isGathering: Bool { unsentCount < device.batchBytes }

    /// The seconds that were added and are not yet heard.
    var backlogSeconds: Double {
        let unsentFrames = unsentCount / device.format.frameBytes
        return device.format.seconds(frames: converter.heldFrames + unsentFrames + device.queuedFrames)
    }

    /// Whether sound in a format can go to this device. Opening again leaves a gap, so in mid-flow it is enough that
    /// nothing is lost, and for the sake of a crossfade that the device is as good as a CD.
    func suits(_ format: AudioFormat, isFadedIn: Bool) -> Bool {
        if format == requested { return true }
        guard needsDrain else { return false }
        if isFadedIn {
            let hasEnoughRate = requested.rate >= min(format.rate, Self.cdRate)
            let hasEnoughChannels = requested.channels >= min(format.channels, Self.cdChannels)
            return hasEnoughRate && hasEnoughChannels && requested.sample.holds(.int16)
        }
        let differsOnlyInDepth = format.rate == requested.rate && format.channels == requested.channels
        return differsOnlyInDepth && requested.sample.holds(format.sample)
    }

    /// Converts a chunk, for `send` to pass on.
    func add(_ chunk: Chunk, for output: Output) throws {
        var incoming = chunk.samples
        var outgoing = chunk.outgoing
        if !output.appliesReplayGain {
            incoming.replayGain = 1
            outgoing?.replayGain = 1
        }
        bytes.removeFirst(sentCount)
        sentCount = 0
        if chunk.buffer != lastBuffer { try converter.endOverlap(into: &bytes) }
        lastBuffer = chunk.buffer
        needsDrain = true
        converter.volume = output.mixer.softwareGain
        try converter.convert(incoming, over: outgoing, into: &bytes)
    }

    /// Returns whether the device took anything.
    func send() throws -> Bool {
        guard hasUnsent else { return false }
        let accepted = try device.write(bytes[sentCount...])
        sentCount += accepted
        if !hasUnsent { clearBytes() }
        return accepted > 0
    }

    /// Plays all that is held back. It is called until it returns true, when all has been heard.
    func drain() throws -> Bool {
        guard needsDrain else { return true }
        try converter.flush(into: &bytes)
        _ = try send()
        guard !hasUnsent else { return false }
        let isDrained = try device.drain()
        needsDrain = !isDrained
        return isDrained
    }

    func discard() {
        clearBytes()
        converter.discard()
        if needsDrain { device.discard() }
        needsDrain = false
    }

    private func clearBytes() {
        bytes.removeAll(keepingCapacity: true)
        sentCount = 0
    }
}
