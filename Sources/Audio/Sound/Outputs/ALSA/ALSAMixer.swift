import CALSA
import Glibc
import Model
import Platform

/// The thread that keeps a card's volume control and an output's `Mixer` in step, even while nothing plays.
final class ALSAMixer: Sendable {
    /// How often a card that is away is looked for.
    private static let retryTime: TimeSpan = .seconds(1)
    private static let usualControls: [Bytes] = ["PCM", "Master", "Digital", "Speaker", "Headphone"]
    /// ALSA's own devices, whose first argument is the card.
    private static let devicesOfCards: [Bytes] = [
        "hw", "plughw", "default", "sysdefault", "dmix", "front", "surround", "iec958", "spdif", "hdmi",
    ]

    private let outputName: Bytes
    /// The mixer that the configuration names, by itself or through the card in the output's device.
    private let namedDevice: Bytes?
    /// The output's device, for which a mixer of the same name may be defined.
    private let playbackDevice: Bytes
    /// The card that the output's device led to when it was last opened.
    private let openedCard: Locked<Int?> = Locked(nil)
    /// The controls to look for, the best first.
    private let names: [Bytes]
    private let index: Int
    /// The eventfd that wakes the thread. Nil until that has started.
    private let wakeEvent: Locked<Descriptor?> = Locked(nil)

    init(output: Bytes, device: Bytes, options: inout OutputOptions) throws {
        outputName = output
        namedDevice = options.text("mixer_device") ?? Self.card(inDevice: device).map { "hw:CARD=\($0)" }
        playbackDevice = device
        names = options.text("mixer_control").map { [$0] } ?? Self.usualControls
        index = try options.integer("mixer_index", in: 0...Int(UInt16.max)) ?? 0
    }

    /// The card in a name such as `hw:1,0`, `front:CARD=DAC,DEV=0` or `plug:'dmix:DAC'`.
    static func card(inDevice device: Bytes) -> Bytes? {
        let unquoted = Bytes(device.array.filter { $0 != "'" && $0 != "\"" })
        guard let (kind, rest) = unquoted.cut(at: ":") else { return nil }
        if kind == "plug" { return card(inDevice: rest) }
        let arguments = rest.pieces(between: ",")
        if let named = arguments.lazy.compactMap({ $0.removing(prefix: "CARD=") }).first { return named }
        let startsWithCard = devicesOfCards.contains(where: kind.hasPrefix) && !arguments[0].includes("=")
        return startsWithCard ? arguments[0] : nil
    }

    func start(serving mixer: Mixer) throws {
        let newEvent = try wakeEvent.withLock { wakeEvent -> Descriptor? in
            guard wakeEvent == nil else { return nil }
            let number = eventfd(0, Int32(EFD_CLOEXEC | EFD_NONBLOCK))
            guard number >= 0 else { throw SystemError(code: errno, action: "watch the mixer") }
            wakeEvent = Descriptor(owning: number)
            return wakeEvent
        }
        guard let newEvent else { return }
        mixer.attach(.card, wake: wake)
        Thread.start(named: "alsa mixer") { self.serve(mixer, wakeEvent: newEvent) }
    }

    /// The card may have been plugged in since its mixer was last looked for.
    func noteOpening(ofCard number: Int?) {
        openedCard.value = number
        wake()
    }

    @Sendable private func wake() { if let wakeEvent = wakeEvent.value { eventfd_write(wakeEvent.number, 1) } }

    /// Follows the control, and looks for it again while it is missing.
    /// Not optimised: Swift 6.3 never finishes moving invariants out of this loop, which has no exit.
    @_optimize(none) private func serve(_ mixer: Mixer, wakeEvent: Descriptor) {
        var hasWarned = false
        while true {
            do {
                let control = try openControl()
                _ = try control.percent()
                hasWarned = false
                try follow(control, mixer: mixer, wakeEvent: wakeEvent)
            } catch {
                if !hasWarned {
                    let advice = "set mixer_device and mixer_control, or mixer_type \"software\""
                    Log.warning("the output \"\(outputName)\" has no volume: \(error); \(advice)")
                }
                hasWarned = true
                mixer.noteLossOfCard()
                let isCardAway = error is ALSAError
                Self.wait(for: [], or: wakeEvent, upTo: isCardAway ? Self.retryTime : nil)
            }
        }
    }

    /// Another card's mixer never stands in.
    private func openControl() throws -> VolumeControl {
        do {
            return try VolumeControl(device: namedDevice ?? playbackDevice, names: names, index: index)
        } catch {
            guard namedDevice == nil, let number = openedCard.value else { throw error }
            return try VolumeControl(device: "hw:CARD=\(number)", names: names, index: index)
        }
    }

    private func follow(_ control: VolumeControl, mixer: Mixer, wakeEvent: Descriptor) throws {
        var isFirstReport = true
        while true {
            if let percent = mixer.takeRequest(for: .card) { try control.setPercent(percent) }
            mixer.noteVolume(try control.percent(), of: .card, isFirstReport: isFirstReport)
            isFirstReport = false
            Self.wait(for: control.descriptors, or: wakeEvent)
            try control.takeEvents()
        }
    }

    private static func wait(for descriptors: [pollfd], or wakeEvent: Descriptor, upTo limit: TimeSpan? = nil) {
        var all = descriptors + [pollfd(fd: wakeEvent.number, events: Int16(POLLIN), revents: 0)]
        let noTimeout = -1
        poll(&all, nfds_t(all.count), Int32(limit?.milliseconds ?? noTimeout))
        // Reading resets the eventfd.
        var wakeUps: eventfd_t = 0
        eventfd_read(wakeEvent.number, &wakeUps)
    }
}
