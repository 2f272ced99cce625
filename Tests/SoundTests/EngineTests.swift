import Model
import Platform
import Testing

@testable import Sound

@Suite struct EngineTests {
    let rig: Rig

    init() throws {
        rig = try Rig()
        rig.engine.setOutputs([try output("null")])
    }

    @Test func theNullOutputTakesRealTime() async throws {
        let song = try await rig.noise(frames: 22050)
        rig.engine.play(song.track(1), from: .seconds(0.1), paused: true)
        try await rig.wait(for: .opened(token: 1))
        let progress = try #require(rig.engine.progress)
        #expect(
            progress.elapsed.seconds == 0.1 && progress.duration?.seconds == 0.5
                && progress.format?.description == "44100:16:2")
        let start = Instant.now
        rig.engine.setPaused(false)
        try await rig.wait(for: .ended(token: 1))
        #expect((Instant.now - start).seconds >= 0.399)
        #expect(rig.engine.progress == nil)
    }

    @Test func aBadNextTrackFailsOnlyOnceItIsCurrent() async throws {
        rig.engine.play(try await rig.noise(frames: 9000).track(1), from: .zero, paused: true)
        try Files.replace("\(rig.folder)/bad.flac", with: "not music")
        rig.engine.setNext(Noise(path: rig.folder + "/bad.flac", samples: []).track(2))
        rig.engine.setPaused(false)
        try await until("the failure") { rig.failedToken == 2 }
        #expect(rig.events.dropLast() == [.opened(token: 1), .advanced(from: 1, to: 2)])
        #expect(rig.engine.progress == nil)
    }

    @Test(arguments: [true, false]) func aMissingFileFails(paused: Bool) async throws {
        rig.engine.play(Noise(path: rig.folder + "/missing.flac", samples: []).track(1), from: .zero, paused: paused)
        try await until("the failure") { rig.failedToken == 1 }
        #expect("\(rig.events)".contains("No such file"))
    }

    @Test func aHungOpenHoldsUpNothing() async throws {
        let gate = WakeSignal()
        defer { gate.ring() }
        let hung = Track(token: 1, range: .whole, tags: Tags()) {
            gate.wait()
            return .file("/")
        }
        rig.engine.play(hung, from: .zero, paused: false)
        rig.engine.play(try await rig.noise(frames: 4410).track(2), from: .zero, paused: false)
        try await rig.wait(for: .ended(token: 2))
        #expect(rig.events == [.opened(token: 2), .ended(token: 2)])
    }

    @Test func theLastNextTrackWinsEvenInAnotherFormat() async throws {
        let song = try await rig.noise(frames: 4410)
        let other = try await rig.noise(frames: 4800, rate: 48000, bits: 24)
        rig.engine.play(song.track(1), from: .zero, paused: true)
        rig.engine.setNext(song.track(2))
        rig.engine.setNext(other.track(3))
        rig.engine.setPaused(false)
        try await rig.wait(for: .ended(token: 3))
        #expect(rig.events == [.opened(token: 1), .advanced(from: 1, to: 3), .opened(token: 3), .ended(token: 3)])
    }

    @Test(arguments: [5, 1e300, Double.infinity]) func aSeekPastTheEndEnds(seconds: Double) async throws {
        rig.engine.play(try await rig.noise(frames: 4410).track(1), from: .seconds(seconds), paused: false)
        try await rig.wait(for: .ended(token: 1))
        #expect(rig.events == [.opened(token: 1), .ended(token: 1)])
    }

    @Test func withoutOutputsThePositionWaits() async throws {
        rig.engine.play(try await rig.noise(frames: 88200).track(1), from: .zero, paused: false)
        try await until("sound") { rig.elapsed > 0.1 }
        rig.engine.setOutputs([])
        let position = rig.elapsed
        try await rig.wait(for: .outputsLost(message: "All audio outputs are disabled"))
        #expect(rig.elapsed == position)
        rig.engine.setOutputs([try output("null", ["sync": "no"])])
        try await rig.wait(for: .ended(token: 1))
        #expect(rig.events.suffix(2) == [.outputsRestored, .ended(token: 1)])
    }

    @Test func aBrokenOrStuckOutputHoldsUpNoOther() async throws {
        var options = OutputOptions([:])
        let stuck = try Output(name: "stuck", plugin: "stuck", driver: StuckDriver(), options: &options)
        rig.engine.setOutputs([stuck, try rig.pulse(), try output("null", ["sync": "no"])])
        rig.engine.play(try await rig.noise(frames: 32000, rate: 8000).track(1), from: .zero, paused: false)
        try await rig.wait(for: .ended(token: 1))
        #expect(rig.events == [.opened(token: 1), .ended(token: 1)])
    }
}

/// An output that opens and then never takes a sample.
private struct StuckDriver: Driver {
    static let hasMixer = false

    init() {}
    init(name: Bytes, options: inout OutputOptions) {}

    func open(_ format: AudioFormat, mixer: Mixer, wakeSignal: WakeSignal) -> any Device { Stuck(format: format) }

    final class Stuck: Device {
        let format: AudioFormat
        let queuedFrames = 0
        let isRunning = false
        let retryInterval: TimeSpan? = nil

        init(format: AudioFormat) { self.format = format }

        func write(_ bytes: ArraySlice<UInt8>) -> Int { 0 }
        func drain() -> Bool { false }
        func discard() {}
        func setPaused(_ paused: Bool) {}
    }
}
