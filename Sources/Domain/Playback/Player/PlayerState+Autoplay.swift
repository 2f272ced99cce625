import Model
import Platform

/// When the queue needs songs from autoplay, and how it takes them in.
extension PlayerState {
    /// How many songs are kept ahead. With two, one is still cued while a skip's replacement is chosen.
    private static let lead: Int = 2
    /// After this many failures in a row, the disk is taken to be away.
    private static let fruitlessLimit: Int = 20

    /// The songs that are still to come, as far as they can matter to autoplay.
    public var songsAhead: [SongID] { queue.order.upcoming.prefix(Self.lead).map { queue.entries[$0].songID } }

    /// How many songs autoplay should add now.
    public var shortfall: Int {
        guard goesOn, playback != .stop || hasRunOut else { return 0 }
        return Self.lead - songsAhead.count
    }

    /// A queue that repeats has no end to go on from.
    private var goesOn: Bool {
        options.autoplay.mode != .off && !options.repeats && fruitlessSongs < Self.fruitlessLimit
    }

    /// Appends what autoplay has chosen. In a full queue, the entries that were played longest ago make room.
    /// Without songs, a player that has run out stays stopped.
    public mutating func goOn(with songs: [SongID]) throws {
        let wasWaiting = exchange(&hasRunOut, with: false)
        let excess = max(0, queue.count + songs.count - lengthLimit)
        for position in queue.order.past.prefix(excess).sorted(by: >) { queue.remove(position..<position + 1) }
        let fitting = songs.prefix(max(0, lengthLimit - queue.count))
        guard !fitting.isEmpty else { return }
        let added = try add(fitting.map(SongReference.library), at: .end)
        guard wasWaiting else { return }
        // The others have had their turn, though a new pass of random mode has forgotten that.
        queue.passOver(allBut: added)
        try start(added.lowerBound, by: .jump)
    }

    /// Notes that nothing is left to play.
    mutating func runOut() {
        guard goesOn else { return }
        hasRunOut = true
        changes.insert(.player)
    }
}
