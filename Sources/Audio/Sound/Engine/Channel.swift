import Model

/// An open device, and the sound that is on its way there.
final class Channel {
    let device: any Device

    private let wanted: AudioFormat
    private var converter: Converter
    private var bytes: [UInt8] = []
    private var feed: Int?
    private var sent: Int = 0
    private var needsDrain: Bool = false

    init(device: any Device, wanted: AudioFormat, quality: SoundSettings.ResamplerQuality) {
        (self.device, self.wanted, converter) = (device, wanted, Converter(to: device.format, quality: quality))
    }

    var hasUnsent: Bool { sent < bytes.count }
    /// Whether to add more before sending, so that the device is woken once for all that it has room for.
    var isGathering: Bool { bytes.count - sent < device.batchBytes }

    /// The seconds that were added and are not yet heard.
    var backlog: Double {
        let unsent = (bytes.count - sent) / device.format.frameBytes
        return device.format.seconds(frames: converter.heldFrames + unsent + device.queuedFrames)
    }

    /// Opening again leaves a gap, so in mid-flow it is enough that nothing is lost, and for the sake of a
    /// crossfade that the device is as good as a CD.
    func suits(_ format: AudioFormat, isFadedIn: Bool) -> Bool {
        guard format != wanted, needsDrain else { return format == wanted }
        if isFadedIn {
            return wanted.rate >= min(format.rate, 44100) && wanted.channels >= min(format.channels, 2)
                && wanted.sample.holds(.int16)
        }
        return format.rate == wanted.rate && format.channels == wanted.channels && wanted.sample.holds(format.sample)
    }

    func add(_ portion: Portion, for output: Output) throws {
        var (layer, outgoing) = (portion.layer, portion.outgoing)
        if !output.appliesReplayGain {
            layer.replayGain = 1
            outgoing?.replayGain = 1
        }
        bytes.removeFirst(sent)
        if feed != portion.feed { try converter.endOverlap(into: &bytes) }
        (feed, sent, needsDrain, converter.volume) = (portion.feed, 0, true, output.mixer.softwareGain)
        try converter.convert(layer, over: outgoing, into: &bytes)
    }

    /// Returns whether the device took anything.
    func send() throws -> Bool {
        guard hasUnsent else { return false }
        let accepted = try device.write(bytes[sent...])
        sent += accepted
        if !hasUnsent { empty() }
        return accepted > 0
    }

    /// Returns true once all has been heard.
    func drain() throws -> Bool {
        guard needsDrain else { return true }
        try converter.flush(into: &bytes)
        _ = try send()
        needsDrain = try hasUnsent || !device.drain()
        return !needsDrain
    }

    func discard() {
        empty()
        converter.discard()
        if needsDrain { device.discard() }
        needsDrain = false
    }

    private func empty() {
        bytes.removeAll(keepingCapacity: true)
        sent = 0
    }
}
