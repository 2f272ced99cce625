import CALSA
import Glibc
import Model
import Platform

/// The thread that keeps a card's volume control and an output's `Mixer` in step, even while nothing plays.
final class ALSAMixer: Sendable {
    private let output: Bytes
    private let device: Bytes
    private let names: [Bytes]
    private let index: Int
    private let alarm: Locked<Descriptor?> = Locked(nil)

    init(output: Bytes, options: inout OutputOptions) throws {
        (self.output, device) = (output, options.text("mixer_device") ?? "default")
        names = options.text("mixer_control").map { [$0] } ?? ["PCM", "Master"]
        index = try options.integer("mixer_index", in: 0...65535) ?? 0
    }

    @Loop func start(serving mixer: Mixer) throws {
        guard alarm.value == nil else { return }
        let number = eventfd(0, Int32(EFD_CLOEXEC | EFD_NONBLOCK))
        guard number >= 0 else { throw SystemError(code: errno, action: "watch the mixer") }
        let descriptor = Descriptor(owning: number)
        alarm.value = descriptor
        mixer.handOver(to: wake)
        Thread.start(named: "alsa mixer") { self.serve(mixer, alarm: descriptor) }
    }

    @Sendable func wake() { if let alarm = alarm.value { eventfd_write(alarm.number, 1) } }

    /// Not optimised: Swift 6.3 never finishes moving invariants out of this loop, which has no exit.
    @_optimize(none) private func serve(_ mixer: Mixer, alarm: Descriptor) {
        var lastFailure: String?
        while true {
            do {
                let control = try VolumeControl(device: device, names: names, index: index)
                lastFailure = nil
                try follow(control, mixer: mixer, alarm: alarm)
            } catch {
                if "\(error)" != lastFailure {
                    Log.warning("the output \"\(output)\" has no volume: \(error); try mixer_type \"software\"")
                }
                lastFailure = "\(error)"
                mixer.noteHardwareLoss()
                Self.wait(for: [], or: alarm)
            }
        }
    }

    private func follow(_ control: VolumeControl, mixer: Mixer, alarm: Descriptor) throws {
        while true {
            if let percent = mixer.takeHandedOverRequest() { try control.setPercent(percent) }
            mixer.noteHardwareVolume(try control.percent())
            Self.wait(for: control.descriptors, or: alarm)
            try control.takeEvents()
        }
    }

    private static func wait(for descriptors: [pollfd], or alarm: Descriptor) {
        var all = descriptors + [pollfd(fd: alarm.number, events: Int16(POLLIN), revents: 0)]
        poll(&all, nfds_t(all.count), -1)
        var rings: eventfd_t = 0
        eventfd_read(alarm.number, &rings)
    }
}
