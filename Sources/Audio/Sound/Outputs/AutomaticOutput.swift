import Model
import Platform

/// Plays through the sound server if one answers, and otherwise through ALSA's default device.
/// It chooses at each opening, since a desktop's sound server may start after Nightjar, and then holds the card.
struct AutomaticDriver: Driver {
    static let hasMixer: Bool = true
    /// How long the start waits for each of the two.
    fileprivate static let startProbeTime: TimeSpan = .milliseconds(250)
    /// How long an opening waits for a sound server, which systemd may first have to start.
    private static let openingProbeTime: TimeSpan = .seconds(1)

    private let pulse: PulseDriver = PulseDriver(name: "Music")
    private let alsa: ALSADriver
    private let usesCard: Locked<Bool>

    init(name: Bytes, options: inout OutputOptions) throws {
        alsa = try ALSADriver(name: name, options: &options)
        usesCard = Locked(false)
    }

    var attributes: [(name: Bytes, value: Bytes)] { usesCard.value ? alsa.attributes : [] }

    func setAttribute(_ name: Bytes, to value: Bytes) throws -> Bool { try alsa.setAttribute(name, to: value) }

    @Loop func setEnabled(_ isEnabled: Bool, mixer: Mixer) throws {
        if isEnabled, usesCard.value { try alsa.takeOver(mixer) }
    }

    func open(_ format: AudioFormat, mixer: Mixer, wakeSignal: WakeSignal) throws -> any Device {
        do {
            if !pulse.spare.isReady { try PulseConnection.probe(waitingUpTo: Self.openingProbeTime) }
        } catch let serverFault {
            do {
                let card = try alsa.open(format, mixer: mixer, wakeSignal: wakeSignal)
                choose(card: true)
                try alsa.takeOver(mixer)
                return card
            } catch {
                throw Failure(.system, "no sound server answers (\(serverFault)), and Nightjar \(error)")
            }
        }
        choose(card: false)
        mixer.handOver(to: .stream)
        return try pulse.open(format, mixer: mixer, wakeSignal: wakeSignal)
    }

    func mayTake(dsd format: AudioFormat, mixer: Mixer) -> Bool {
        usesCard.value && alsa.mayTake(dsd: format, mixer: mixer)
    }

    /// A sound server may have taken the card meanwhile, which the opening for PCM finds out.
    func open(dsd format: AudioFormat, mixer: Mixer) -> (any Device)? { try? alsa.open(dsd: format, mixer: mixer) }

    private func choose(card: Bool) {
        let usedCard = usesCard.withLock { exchange(&$0, with: card) }
        if usedCard != card { Log.info("now playing through \(card ? "ALSA" : "PulseAudio")") }
    }

    fileprivate func startWithCard() { usesCard.value = true }
}

extension Output {
    /// The output to use when none is configured. It is named after what is there at the start.
    public static func automatic() throws -> (output: Output, notice: String) {
        var notice = "playing through PulseAudio"
        var hasOnlyCard = false
        do { try PulseConnection.probe(waitingUpTo: AutomaticDriver.startProbeTime) } catch {
            hasOnlyCard = ALSADriver.probe(waitingUpTo: AutomaticDriver.startProbeTime)
            notice =
                hasOnlyCard
                ? "no sound server answers; playing through ALSA"
                : "no sound server answers (\(error)); music will play once one does, or a sound card is there"
        }
        let name: Bytes = hasOnlyCard ? "ALSA" : "PulseAudio"
        var options = OutputOptions([:])
        let driver = try AutomaticDriver(name: name, options: &options)
        if hasOnlyCard { driver.startWithCard() }
        return (
            try Output(name: name, plugin: hasOnlyCard ? "alsa" : "pulse", driver: driver, options: &options), notice
        )
    }
}
