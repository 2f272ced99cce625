import Model
import Platform

/// An open device, and the sound that is on its way there.
final class OpenDevice {
    let device: any Device

    private let output: Output
    /// What the device was asked for. Its own format may differ.
    private let request: DeviceRequest
    private var converter: Converter
    /// Takes the place of the converter while the device plays DSD, so that nothing can touch it.
    private var dsdPacker: DSDPacker?
    /// Converted sound, of which the device has taken the first `sentCount` bytes.
    private var bytes: [UInt8] = []
    private var sentCount: Int = 0
    /// The buffer that the last chunk came from.
    private var lastBuffer: TrackBuffer.ID?
    /// Whether sound has been added since the last drain or discard.
    private var needsDrain: Bool = false

    init(_ request: DeviceRequest, of output: Output, planner: DevicePlanner, wakeSignal: WakeSignal) throws {
        let dsdDevice = try request.dsd.flatMap { try output.driver.open(dsd: $0, mixer: output.mixer) }
        device = try dsdDevice ?? output.driver.open(request.format, mixer: output.mixer, wakeSignal: wakeSignal)
        self.output = output
        self.request = request
        converter = Converter(to: device.format, filters: planner.filters, quality: planner.settings.resamplerQuality)
        dsdPacker = dsdDevice.map { DSDPacker(words: $0.format) }
    }

    deinit { output.latestPath.value = nil }

    /// How it is open, for the log.
    var description: String {
        guard let transport = device.handover.dsdTransport, let dsd = request.dsd else { return "\(device.format)" }
        return "\(AudioFormatMask(dsd: dsd)) (\(transport == .dop ? "DoP" : "native"))"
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
        return converter.heldSeconds + device.format.seconds(frames: unsentFrames + device.queuedFrames)
    }

    /// Whether sound can go to this device. Opening again leaves a gap, so in mid-flow it is enough that
    /// nothing is lost, and for the sake of a crossfade that the device is as good as a CD.
    func suits(_ wanted: DeviceRequest, isFadedIn: Bool) -> Bool {
        if dsdPacker != nil || wanted.dsd != nil { return wanted == request }
        let format = wanted.format
        let requested = request.format
        if format == requested { return true }
        guard needsDrain else { return false }
        if isFadedIn { return Self.isGoodEnough(requested, forFadingTo: format) }
        let differsOnlyInDepth = format.rate == requested.rate && format.channels == requested.channels
        return differsOnlyInDepth && requested.sample.holds(format.sample)
    }

    private static func isGoodEnough(_ old: AudioFormat, forFadingTo new: AudioFormat) -> Bool {
        let hasEnoughRate = old.rate >= min(new.rate, AudioFormat.cd.rate)
        let hasEnoughChannels = old.channels >= min(new.channels, AudioFormat.cd.channels)
        return hasEnoughRate && hasEnoughChannels && old.sample.holds(.int16)
    }

    /// Converts a chunk, for `send` to pass on.
    func add(_ chunk: Chunk, filteringAs filterInput: AudioFormat) throws {
        bytes.removeFirst(sentCount)
        sentCount = 0
        needsDrain = true
        var path = SignalPath(decoded: chunk.block.format, isDSD: !chunk.block.dsd.isEmpty, handover: device.handover)
        if dsdPacker == nil {
            try convert(chunk, filteringAs: filterInput, noting: &path)
        } else {
            // Silence is no gain, and a volume of zero must never be loud.
            let isMuted = output.mixer.softwareVolume == 0
            let dsd = isMuted ? ArraySlice(repeating: DSDTransport.silence, count: chunk.dsd.count) : chunk.dsd
            dsdPacker?.append(dsd, into: &bytes)
            if isMuted { path.softwareVolume = 0 } else { warnIfTurnedDown() }
        }
        lastBuffer = chunk.buffer
        output.latestPath.value = path
    }

    private func warnIfTurnedDown() {
        guard output.mixer.softwareVolume < 100 else { return }
        Log.warnOnce("the output \"\(output.name)\" plays DSD at full level, since a software volume would ruin it")
    }

    private func convert(_ chunk: Chunk, filteringAs filterInput: AudioFormat, noting path: inout SignalPath) throws {
        var incoming = chunk.samples
        var outgoing = chunk.outgoing
        if !output.appliesReplayGain {
            incoming.replayGain = 1
            outgoing?.replayGain = 1
        }
        if chunk.buffer != lastBuffer { try converter.endOverlap(into: &bytes) }
        // A song that fades in joins the one before it in that one's filters.
        let canKeepFilters =
            converter.chain.map { Self.isGoodEnough($0.inputFormat, forFadingTo: filterInput) } ?? false
        if !(chunk.isFadedIn && canKeepFilters) { try converter.prepareFilters(for: filterInput, into: &bytes) }
        converter.volume = output.mixer.softwareGain
        converter.equalizer.curve = output.equalizer
        try converter.convert(incoming, over: outgoing, into: &bytes)

        path.gain = incoming.replayGain
        path.isCrossfading = outgoing != nil
        path.filters = converter.chain.map { ($0.names, $0.inputFormat, $0.outputFormat) }
        path.equalizer = converter.equalizer.curve?.path
        path.softwareVolume = output.mixer.softwareVolume
        path.isExact = converter.isExact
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
        dsdPacker?.flush(into: &bytes)
        _ = try send()
        guard !hasUnsent else { return false }
        let isDrained = try device.drain()
        needsDrain = !isDrained
        return isDrained
    }

    func discard() {
        clearBytes()
        converter.discard()
        dsdPacker?.discard()
        if needsDrain { device.discard() }
        needsDrain = false
    }

    private func clearBytes() {
        bytes.removeAll(keepingCapacity: true)
        sentCount = 0
    }
}
