import Model
import Platform
import Sound
import Testing

@testable import Playback

@Suite struct PlaybackEventTests {
    @Test func aSongThatPlaysOutIsFinishedAndTheNextStartsWithoutACommand() throws {
        var rig = try PlayerRig()
        try rig.state.play(nil)
        #expect(rig.events() == ["started 1 at 0.0 s"])
        #expect(rig.commands() == ["play 1 at 0.0 s", "next 2"])
        rig.finishSong()
        #expect(rig.events() == ["ended 1: finished, 100.0 s heard", "started 2 at 0.0 s"])
        #expect(rig.commands() == ["next 3"])
    }

    @Test func whatASeekPassesOverIsNotHeardAndWhatItRepeatsIs() throws {
        var rig = try PlayerRig()
        try rig.begin()
        rig.hear(upTo: 10)
        try rig.state.seekCurrent(to: .seconds(80))
        rig.hear(upTo: 90)
        try rig.state.seekCurrent(by: .seconds(-5))
        #expect(rig.events() == ["seeked in 1 to 80.0 s", "seeked in 1 to 85.0 s"])
        rig.finishSong()
        #expect(rig.events().first == "ended 1: finished, 35.0 s heard")
    }

    @Test func aPauseIsNoEventAndAddsNoTime() throws {
        var rig = try PlayerRig()
        try rig.begin()
        rig.hear(upTo: 7)
        rig.state.setPaused(true)
        rig.state.setPaused(false)
        #expect(rig.events() == [])
        rig.state.stop()
        #expect(rig.events() == ["ended 1: stopped, 7.0 s heard"])
    }

    @Test func eachWayToLeaveASongHasItsReason() throws {
        let ways: [(reason: String, leave: (inout PlayerRig) throws -> Void)] = [
            ("skipped", { try $0.state.next() }),
            ("skipped", { try $0.state.previous() }),
            ("skipped", { try $0.state.play(2) }),
            ("skipped", { try $0.state.seek(0, to: .seconds(5)) }),
            ("skipped", { try $0.state.replaceQueue(with: songs([2]), from: nil, opening: .position(0)) }),
            ("restarted", { try $0.state.play(1) }),
            ("stopped", { $0.state.clear() }),
            ("removed", { try $0.state.remove(1..<2) }),
            ("removed", { try $0.state.remove(0..<3) }),
            ("failed", { $0.failSong() }),
        ]
        for (reason, leave) in ways {
            var rig = try PlayerRig()
            try rig.begin(at: 1)
            rig.hear(upTo: 12)
            try leave(&rig)
            #expect(rig.events().first == "ended 2: \(reason), 12.0 s heard")
        }
    }

    @Test func nextOnTheLastSongIsASkip() throws {
        var rig = try PlayerRig()
        try rig.begin(at: 2)
        try rig.state.next()
        #expect(rig.events() == ["ended 3: skipped, 0.0 s heard"])
        #expect(rig.state.playback == .stop && rig.state.queue.current == nil)
    }

    @Test func aSeekWhileStoppedStartsTheSongThere() throws {
        var rig = try PlayerRig()
        try rig.state.seek(1, to: .seconds(60))
        rig.finishSong()
        #expect(rig.events().prefix(2) == ["started 2 at 60.0 s", "ended 2: finished, 40.0 s heard"])
    }

    @Test func aRepeatedSongIsHeardTwice() throws {
        var rig = try PlayerRig(songs: 1) { $0.repeats = true }
        try rig.begin()
        rig.finishSong()
        #expect(rig.events() == ["ended 1: finished, 100.0 s heard", "started 1 at 0.0 s"])
    }

    @Test(arguments: 1...10 as ClosedRange<UInt64>)
    func whateverHappensEachStartHasOneEndAndTheCurrentEntryIsTheOnePlaying(seed: UInt64) throws {
        var random = SeededGenerator(seed: seed)
        var rig = try PlayerRig(songs: 6)
        var open: EntryID?
        var endings = 0
        for _ in 0..<500 {
            rig.actAtRandom(using: &random)
            for event in rig.state.settle()?.events ?? [] {
                switch event.kind {
                case .started:
                    try #require(open == nil)
                    open = event.entry
                case .seeked:
                    try #require(open == event.entry)
                case .ended(let heard, _):
                    try #require(open == event.entry && heard >= .zero)
                    open = nil
                    endings += 1
                }
            }
            let current = rig.state.queue.current.map { rig.state.queue.entries[$0].id }
            try #require(open == (rig.state.playback == .stop ? nil : current))
        }
        #expect(endings > 50)
    }
}

extension PlayerRig {
    /// Any request or news. Requests that cannot apply are refused, as a client's would be.
    fileprivate mutating func actAtRandom(using random: inout SeededGenerator) {
        func number(_ range: ClosedRange<Int>) -> Int { .random(in: range, using: &random) }
        let position = number(0...state.queue.count)
        var options = state.options
        switch number(0...15) {
        case 0, 1: try? state.play(position)
        case 2: try? state.next()
        case 3: try? state.previous()
        case 4: try? state.seek(position, to: .seconds(number(0...120)))
        case 5: state.setPaused(number(0...1) == 0)
        case 6: state.stop()
        case 7, 8: finishSong()
        case 9: try? state.remove(position..<position + number(1...2))
        case 10: _ = try? state.addNext(songs([7, 8]))
        case 11: try? state.replaceQueue(with: songs(1...5), from: nil, opening: .shuffled)
        case 12: try? state.restore(state.snapshot)
        case 13: try? state.shuffle(0..<position)
        default:
            options.repeats = number(0...1) == 0
            options.isRandom = number(0...1) == 0
            options.single = [.off, .off, .on, .oneshot][number(0...3)]
            options.consume = [.off, .off, .on, .oneshot][number(0...3)]
            state.setOptions(options)
        }
    }
}
