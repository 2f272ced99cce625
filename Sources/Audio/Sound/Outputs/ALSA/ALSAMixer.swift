import CALSA
import Glibc
import Model
import Platform

/// The thread that keeps a card's volume control and an output's `Mixer` in step, even while nothing plays.
final class ALSAMixer: Sendable {
    private let outputName: Bytes
    private let device: Bytes
    /// The controls to look for, the best first.
    private let names: [Bytes]
    private let index: Int
    /// The eventfd that wakes the thread. Nil until that has started.
    private let wakeEvent: Locked<Descriptor?> = Locked(nil)

    init(output: Bytes, options: inout OutputOptions) throws {
        outputName = output
        device = options.text("mixer_device") ?? "default"
        names = options.text("mixer_control").map { [$0] } ?? ["PCM", "Master"]
        index = try options.integer("mixer_index", in: 0...Int(UInt16.max)) ?? 0
    }

    @Loop func start(serving mixer: Mixer) throws {
        guard wakeEvent.value == nil else { return }
        let number = eventfd(0, Int32(EFD_CLOEXEC | EFD_NONBLOCK))
        guard number >= 0 else { throw SystemError(code: errno, action: "watch the mixer") }
        let descriptor = Descriptor(owning: number)
        wakeEvent.value = descriptor
        mixer.handOverToCard(wake: wake)
        Thread.start(named: "alsa mixer") { self.serve(mixer, wakeEvent: descriptor) }
    }

    @Sendable func wake() { if let wakeEvent = wakeEvent.value { eventfd_write(wakeEvent.number, 1) } }

    /// Follows the control, and looks for it again at each wake-up while it is missing.
    /// Not optimised: Swift 6.3 never finishes moving invariants out of this loop, which has no exit.
    @_optimize(none) private func serve(_ mixer: Mixer, wakeEvent: Descriptor) {
        var lastFailure: String?
        while true {
            do {
                let control = try VolumeControl(device: device, names: names, index: index)
                lastFailure = nil
                try follow(control, mixer: mixer, wakeEvent: wakeEvent)
            } catch {
                if "\(error)" != lastFailure {
                    Log.warning("the output \"\(outputName)\" has no volume: \(error); try mixer_type \"software\"")
                }
                lastFailure = "\(error)"
                mixer.noteHardwareLoss()
                Self.wait(for: [], or: wakeEvent)
            }
        }
    }

    private func follow(_ control: VolumeControl, mixer: Mixer, wakeEvent: Descriptor) throws {
        while true {
            if let percent = mixer.takeCardRequest() { try control.setPercent(percent) }
            mixer.noteHardwareVolume(try control.percent())
            Self.wait(for: control.descriptors, or: wakeEvent)
            try control.takeEvents()
        }
    }

    private static func wait(for descriptors: [pollfd], or wakeEvent: Descriptor) {
        var all = descriptors + [pollfd(fd: wakeEvent.number, events: Int16(POLLIN), revents: 0)]
        let noTimeout: Int32 = -1
        poll(&all, nfds_t(all.count), noTimeout)
        // Reading resets the eventfd.
        var wakeUps: eventfd_t = 0
        eventfd_read(wakeEvent.number, &wakeUps)
    }
}
