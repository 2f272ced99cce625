import Model

/// An open device, and the sound that is on its way there.
final class Channel {
    let device: any Device

    private let wanted: AudioFormat
    private var converter: Converter
    private var bytes: [UInt8] = []
    private var sent: Int = 0
    private var needsDrain: Bool = false

    init(device: any Device, wanted: AudioFormat) {
        (self.device, self.wanted, converter) = (device, wanted, Converter(to: device.format))
    }

    var hasUnsent: Bool { sent < bytes.count }

    /// The seconds that were added and are not yet heard.
    var backlog: Double {
        let unsent = (bytes.count - sent) / device.format.frameBytes
        return device.format.seconds(frames: converter.heldFrames + unsent + device.queuedFrames)
    }

    /// Opening again leaves a gap, so in mid-flow it is enough that nothing is lost.
    func suits(_ format: AudioFormat) -> Bool {
        format == wanted
            || (needsDrain && format.rate == wanted.rate && format.channels == wanted.channels
                && wanted.sample.holds(format.sample))
    }

    func add(_ samples: ArraySlice<Double>, in format: AudioFormat, gain: Double) throws {
        needsDrain = true
        try converter.convert(samples, from: format, gain: gain, into: &bytes)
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
        converter = Converter(to: device.format)
        if needsDrain { device.discard() }
        needsDrain = false
    }

    private func empty() {
        bytes.removeAll(keepingCapacity: true)
        sent = 0
    }
}
