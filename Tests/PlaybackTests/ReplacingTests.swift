import Model
import Platform
import Testing

@testable import Playback

@Suite struct ReplacingTests {
    @Test func replacingTheQueueNeverStopsTheEngine() throws {
        var rig = try PlayerRig()
        try rig.begin()
        try rig.state.replaceQueue(with: songs(7...9), from: "Mix", opening: .position(1))
        #expect(rig.commands() == ["play 8 at 0.0 s"])
        #expect(rig.queued == [7, 8, 9] && rig.state.lastPlaylist == "Mix")
    }

    @Test func aReplacementThatIsRefusedChangesNothing() throws {
        var rig = try PlayerRig()
        try rig.begin()
        for refused in [songs([]), songs(1...21)] {
            #expect(throws: Failure.self) { try rig.state.replaceQueue(with: refused, from: nil, opening: .shuffled) }
        }
        #expect(rig.state.settle() == nil && rig.queued == [1, 2, 3] && rig.playing == 1)
    }

    @Test func aSnapshotBringsBackEntriesPlaceAndPause() throws {
        var rig = try PlayerRig { $0.isRandom = true }
        try rig.state.add([.other(Song(uri: "http://me:secret@radio.example/"))] + songs(4...12), at: .end)
        try rig.state.setRange(TimeRange(start: .seconds(1), end: .seconds(9)), at: 0)
        try rig.begin(at: 1)
        try rig.state.setPriority(5, of: [2..<3])
        rig.hear(upTo: 42)
        rig.state.setPaused(true)
        let snapshot = rig.state.snapshot
        try rig.state.replaceQueue(with: songs([9]), from: nil, opening: .position(0))
        _ = rig.commands()

        try rig.state.restore(snapshot)
        #expect(rig.state.queue.entries.map(\.content) == snapshot.entries.map(\.content))
        #expect(rig.state.queue.entries[3].details?.song?.uri.bytes == "http://me:secret@radio.example/")
        #expect(rig.commands() == ["hold 2 at 42.0 s"])
        #expect(rig.state.nextPosition == 2)
    }

    @Test(arguments: [(1, 2), (2, nil), (3, 2)] as [(Int32, Int32?)])
    func aSnapshotWithoutSomeEntriesKeepsItsPlace(dropped: Int32, playing: Int32?) throws {
        var rig = try PlayerRig()
        try rig.begin(at: 1)
        var snapshot = rig.state.snapshot
        snapshot.removeEntries { $0.songID.number == dropped }
        try rig.state.restore(snapshot)
        #expect(rig.playing == playing && rig.queued == [1, 2, 3].filter { $0 != dropped })
    }

    @Test(arguments: [false, true])
    func whatIsPutNextPlaysNext(isRandom: Bool) throws {
        var rig = try PlayerRig(songs: 12) { $0.isRandom = isRandom }
        try rig.begin(at: 3)
        try rig.state.addNext(songs([50]))
        rig.finishSong()
        #expect(rig.playing == 50)
        try rig.state.moveNext(rig.state.queue.entries[0].id)
        rig.finishSong()
        #expect(rig.playing == 1)
    }

    @Test func withoutACurrentSongNextIsFirst() throws {
        var rig = try PlayerRig()
        try rig.state.addNext(songs([50]))
        #expect(rig.queued == [50, 1, 2, 3])
    }
}
