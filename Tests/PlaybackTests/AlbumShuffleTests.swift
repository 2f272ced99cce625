import Model
import Platform
import Testing

@testable import Playback

/// Song 23 is the third of album 2.
@Suite struct AlbumShuffleTests {
    private func album(_ number: Int32) -> [Int32] { (1...3).map { 10 * number + $0 } }

    private func makeRig(albums: [Int32], seed: UInt64) throws -> PlayerRig {
        var rig = try PlayerRig(songs: 0, seed: seed) { ($0.isRandom, $0.randomMode) = (true, .album) }
        var map = AlbumMap()
        for song in (1...9).flatMap(album) {
            map.put(SongID(song), in: .init(album: AlbumID(song / 10), place: song % 10))
        }
        rig.state.follow(map)
        try rig.state.add(songs(albums.flatMap(album).reversed()), at: .end)
        try rig.state.play(nil)
        return rig
    }

    private func hear(_ count: Int, in rig: inout PlayerRig) -> [Int32] {
        (0..<count).compactMap { _ in
            defer { rig.finishSong() }
            return rig.playing
        }
    }

    private func wholeAlbums(_ heard: [Int32]) -> [Int32]? {
        let albums = stride(from: 0, to: heard.count, by: 3).map { heard[$0] / 10 }
        return albums.flatMap(album) == heard ? albums : nil
    }

    @Test(arguments: 1...10 as ClosedRange<UInt64>)
    func albumsThatComeAndGoLeaveTheOthersWhole(seed: UInt64) throws {
        var rig = try makeRig(albums: [1, 2, 3], seed: seed)
        var heard = hear(1, in: &rig)
        try rig.state.add(songs(album(4) + album(4)), at: .end)
        heard += hear(3, in: &rig)
        try rig.state.add(songs(album(5)), at: .end)
        try rig.state.remove(15..<18)
        heard += hear(20, in: &rig)
        #expect(wholeAlbums(heard)?.sorted() == [1, 2, 3, 4, 4])
    }

    @Test(arguments: 1...10 as ClosedRange<UInt64>)
    func aSongWithAPriorityComesBetweenAndTheAlbumGoesOn(seed: UInt64) throws {
        var rig = try makeRig(albums: [1, 2, 3], seed: seed)
        var heard = hear(1, in: &rig)
        try rig.state.add(songs([91]), at: .end)
        rig.state.queue.setPriority(9, of: [9..<10])
        heard += hear(20, in: &rig)
        #expect(heard.remove(at: 2) == 91)
        #expect(wholeAlbums(heard)?.sorted() == [1, 2, 3])
    }

    @Test(arguments: 1...10 as ClosedRange<UInt64>)
    func anAlbumThatIsChosenAgainPlaysAgain(seed: UInt64) throws {
        var rig = try makeRig(albums: [1, 2, 3], seed: seed)
        let heard = hear(4, in: &rig)
        try rig.state.play(rig.queued.firstIndex(of: heard[0]))
        #expect(hear(4, in: &rig) == heard.prefix(3) + [heard[3] + 2])
    }

    @Test func theSleepTimerEndsWithTheAlbumAlthoughThatFollowsAgain() throws {
        var rig = try makeRig(albums: [1], seed: 1)
        rig.state.setOptions(PlaybackOptions())
        try rig.state.remove(0..<3)
        try rig.state.add(songs(album(1) + album(1)), at: .end)
        try rig.state.play(0)
        rig.state.setSleepTimer(.endOfAlbum)
        #expect(hear(2, in: &rig) == [11, 12] && rig.state.playback == .play)
        rig.finishSong()
        #expect(rig.state.playback == .pause && rig.state.sleepTimer == nil)
    }

    @Test(arguments: 1...10 as ClosedRange<UInt64>)
    func aNewPassBeginsWithAnotherAlbum(seed: UInt64) throws {
        var rig = try makeRig(albums: [1, 2, 3], seed: seed)
        var options = rig.state.options
        options.repeats = true
        rig.state.setOptions(options)
        let albums = try #require(wholeAlbums(hear(90, in: &rig)))
        #expect(zip(albums, albums.dropFirst()).allSatisfy { $0 != $1 })
        #expect(stride(from: 0, to: 30, by: 3).allSatisfy { albums[$0..<$0 + 3].sorted() == [1, 2, 3] })
    }
}
