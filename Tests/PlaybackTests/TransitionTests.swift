import Model
import Platform
import Sound
import Testing

@testable import Playback

@Suite struct TransitionTests {
    @Test func singleModeHoldsTheNextSongAndOneShotIsUsedUp() throws {
        var rig = try PlayerRig { $0.single = .oneshot }
        try rig.begin()
        rig.finishSong()
        #expect(rig.commands() == ["options", "hold 2 at 0.0 s"])
        #expect(rig.state.playback == .pause && rig.state.options.single == .off)
    }

    @Test func consumeTakesOutWhatFinishesOrIsSkippedButNotWhatFails() throws {
        var rig = try PlayerRig(songs: 4) { $0.consume = .on }
        try rig.begin()
        rig.finishSong()
        try rig.state.next()
        rig.failSong()
        #expect(rig.queued == [3, 4] && rig.playing == 4)
    }

    @Test func aRepeatingQueueOfBrokenSongsStops() throws {
        var rig = try PlayerRig { $0.repeats = true }
        try rig.begin()
        for _ in 0..<2 { rig.failSong() }
        #expect(rig.state.playback == .play)
        rig.failSong()
        #expect(rig.state.playback == .stop && rig.state.error == "Failed to decode 3: broken")
    }

    @Test func aFailedStreamsPasswordIsInNeitherTheErrorNorTheEvents() throws {
        var rig = try PlayerRig(songs: 0)
        try rig.state.add([.other(Song(uri: "http://me:secret@radio.example/live"))], at: .end)
        try rig.begin()
        rig.failSong()
        #expect(rig.state.error == "Failed to decode http://radio.example/live: broken")
        #expect(rig.events() == ["ended http://radio.example/live: failed, 0.0 s heard"])
    }

    @Test func lateNewsOfAnEarlierTrackIsIgnored() throws {
        var rig = try PlayerRig()
        try rig.begin()
        let beforeSeek = try #require(rig.state.playing?.token)
        try rig.state.seekCurrent(to: .seconds(5))
        rig.state.handle(.ended(token: beforeSeek))
        #expect(rig.playing == 1)
    }

    @Test func anAdvanceIntoASongThatHasLeftTheQueueIsCorrected() throws {
        var rig = try PlayerRig()
        try rig.begin()
        let event = try Engine.Event.advanced(
            from: #require(rig.state.playing?.token), to: #require(rig.state.cued?.token))
        try rig.state.remove(1..<2)
        rig.state.handle(event)
        #expect(rig.commands() == ["play 3 at 0.0 s"])
    }

    @Test func aPauseHoldsAlthoughTheSongHasJustEnded() throws {
        var rig = try PlayerRig()
        try rig.begin()
        let event = try Engine.Event.ended(token: #require(rig.state.playing?.token))
        rig.state.setPaused(true)
        rig.state.handle(event)
        #expect(rig.commands() == ["pause", "hold 2 at 0.0 s"])
        #expect(rig.state.playback == .pause)
    }

    @Test func autoplayDoesNotEndAPauseThatMeetsTheEndOfTheQueue() throws {
        var rig = try PlayerRig(songs: 1) { $0.autoplay.mode = .songs }
        try rig.begin()
        rig.state.setPaused(true)
        rig.finishSong()
        #expect(rig.state.playback == .stop && rig.state.shortfall == 0)
    }

    @Test func playbackGoesOnWhenOutputsReturnUnlessItHasWaitedTooLong() throws {
        for hasGivenUp in [false, true] {
            var rig = try PlayerRig()
            try rig.begin()
            rig.state.handle(.outputsLost(message: "unplugged"))
            #expect(rig.state.playback == .pause && rig.state.error == "unplugged")
            if hasGivenUp { rig.state.stopAwaitingOutputs() }
            rig.state.handle(.outputsRestored)
            #expect(rig.state.playback == (hasGivenUp ? .pause : .play))
            #expect(rig.commands() == (hasGivenUp ? ["pause"] : []))
        }
    }

    @Test func aLiveStreamCannotBeSoughtAndComesBackAtItsStart() throws {
        var rig = try PlayerRig()
        try rig.begin()
        rig.state.observe(position: .seconds(30), isEndless: true)
        #expect(throws: Failure(.notPossible, "Not seekable")) { try rig.state.seekCurrent(to: .zero) }
        #expect(rig.state.snapshot.elapsed == .zero)
    }

    @Test func aScanRemovesSongsButSparesTheOneThatSounds() throws {
        var rig = try PlayerRig()
        try rig.begin()
        var scanned = LibraryChanges()
        scanned.removed = [SongID(1), SongID(2)]
        rig.state.apply(scanned)
        #expect(rig.state.settle()?.changes == .queue)
        #expect(rig.queued == [1, 3] && rig.commands() == ["next 3"])
    }

    @Test func aRunOfChangesIsAnnouncedOnce() throws {
        var rig = try PlayerRig()
        try rig.state.swap(0, 1)
        try rig.state.play(0)
        #expect(rig.state.settle()?.changes == [.queue, .player])
        #expect(rig.state.settle() == nil)
    }
}
