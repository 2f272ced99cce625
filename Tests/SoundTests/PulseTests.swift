import Model
import Platform
import Testing

@testable import Sound

@Suite(.serialized) struct PulseTests {
    private func playingRig(rate: Int = 44100, bits: Int = 16) async throws -> Rig {
        let rig = try Rig()
        try await rig.startPulse(rate: rate, bits: bits)
        rig.engine.setOutputs([try rig.pulse()])
        return rig
    }

    @Test func twoSongsComeOutBitForBitWithoutAGap() async throws {
        let rig = try await playingRig()
        let first = try await rig.noise(frames: 50001)
        let second = try await rig.noise(frames: 30011)
        rig.engine.play(first.track(1), from: .zero, paused: false)
        rig.engine.setNext(second.track(2))
        try await rig.wait(for: .ended(token: 2))
        #expect(rig.events == [.opened(token: 1), .advanced(from: 1, to: 2), .opened(token: 2), .ended(token: 2)])
        expectSame(try await rig.recording(), first.samples + second.samples)
        try await rig.wait(for: "pactl list short sink-inputs") { $0.isEmpty }
    }

    @Test func highResolutionStaysExact() async throws {
        let rig = try await playingRig(rate: 96000, bits: 32)
        let song = try await rig.noise(frames: 40000, rate: 96000, bits: 24)
        rig.engine.play(song.track(1), from: .zero, paused: false)
        try await rig.wait(for: .ended(token: 1))
        expectSame(try await rig.recording(), song.samples.map { $0 << 8 })
    }

    @Test func aRangeIsExactEvenWhenTooShortToFillTheBuffer() async throws {
        let rig = try await playingRig()
        let song = try await rig.noise(frames: 44100)
        rig.engine.play(
            song.track(1, range: TimeRange(start: .milliseconds(500), end: .milliseconds(600))), from: .seconds(0.02),
            paused: false)
        try await rig.wait(for: .ended(token: 1))
        expectSame(try await rig.recording(), song.samples[2 * 22932..<2 * 26460])
    }

    @Test func aPauseLosesNothing() async throws {
        let rig = try await playingRig()
        let song = try await rig.noise(frames: 88200)
        rig.engine.play(song.track(1), from: .zero, paused: false)
        try await until("sound") { rig.elapsed > 0.3 }
        rig.engine.setPaused(true)
        let position = rig.elapsed
        let heard = Double(try await rig.recording().count) / 88200
        #expect(rig.elapsed == position)
        #expect(abs(heard - position) < 0.25)
        rig.engine.setPaused(false)
        try await rig.wait(for: .ended(token: 1))
        expectSame(try await rig.recording().filter { $0 != 0 }, song.samples)
    }

    @Test func aSeekCutsTheSoundAndLandsOnTheSample() async throws {
        let rig = try await playingRig()
        let song = try await rig.noise(frames: 4 * 44100)
        rig.engine.play(song.track(1), from: .zero, paused: false)
        try await until("sound") { rig.elapsed > 0.2 }
        let position = rig.elapsed
        rig.engine.play(song.track(2), from: .seconds(3.5), paused: false)
        #expect(rig.elapsed >= 3.5)
        try await rig.wait(for: .ended(token: 2))
        let heard = try await rig.recording().filter { $0 != 0 }
        let before = heard.dropLast(44100)
        expectSame(heard.suffix(44100), song.samples.suffix(44100))
        expectSame(before, song.samples.prefix(before.count))
        #expect(Double(before.count) / 88200 < position + 0.25)
    }

    @Test func playbackResumesInPlaceWhenAKilledServerReturns() async throws {
        let rig = try await playingRig()
        let song = try await rig.noise(frames: 88200)
        rig.engine.play(song.track(1), from: .zero, paused: false)
        try await until("sound") { rig.elapsed > 0.5 }
        rig.killPrograms()
        try await until("the loss") { rig.hasLostOutputs }
        let position = rig.elapsed
        // Paused, so that the recorder is there before the sound.
        rig.engine.setPaused(true)
        try await rig.startPulse()
        #expect(rig.elapsed == position)
        rig.engine.setPaused(false)
        try await rig.wait(for: .ended(token: 1))
        #expect(rig.events.suffix(2) == [.outputsRestored, .ended(token: 1)])
        expectSame(try await rig.recording(), song.samples[(2 * Int(saturating: position * 44100))...])
    }

    @Test func aServerThatStartsLateIsFound() async throws {
        let rig = try Rig()
        rig.engine.setOutputs([try rig.pulse()])
        rig.engine.play(try await rig.noise(frames: 4410).track(1), from: .zero, paused: false)
        try await rig.wait(for: .outputsLost(message: "Failed to play on \"test\" (pulse): Connection refused"))
        #expect(rig.elapsed == 0)
        try await rig.startPulse()
        try await rig.wait(for: .ended(token: 1))
        #expect(rig.events.suffix(2) == [.outputsRestored, .ended(token: 1)])
    }

    @Test func theStreamCarriesVolumeAndTitle() async throws {
        let rig = try Rig()
        try await rig.startPulse()
        let speakers = try rig.pulse()
        let changes = Locked(0)
        speakers.onOutsideVolumeChange { changes.withLock { $0 += 1 } }
        speakers.setVolume(40)
        rig.engine.setOutputs([speakers])
        let tags = Tags([(.artist, "Björk"), (.title, "Jóga")])
        rig.engine.play(try await rig.noise(frames: 3 * 44100).track(1, tags: tags), from: .zero, paused: false)
        try await until("sound") { rig.elapsed > 0 }
        rig.engine.setPaused(true)
        try await rig.wait(for: "pactl list sink-inputs") { $0.contains(" 40%") && $0.contains("Björk - Jóga") }
        for percent in 41...70 { speakers.setVolume(percent) }
        try await rig.wait(for: "pactl list sink-inputs") { $0.contains(" 70%") }
        #expect(changes.value == 0)
        let stream = try #require(await rig.run("pactl list short sink-inputs")?.split(separator: "\t").first)
        _ = try await rig.run("pactl set-sink-input-volume \(stream) 25%")
        try await until("the outside change") { changes.value == 1 }
        #expect(speakers.volume == 25)
    }
}
