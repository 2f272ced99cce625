import Model
import Platform

/// When a player fades out and pauses.
public enum SleepTimer: Equatable, Sendable {
    case at(Instant)
    case endOfAlbum

    static let fadeTime: TimeSpan = .seconds(10)
    /// A step of the fade is too small to hear.
    static let fadeStep: TimeSpan = .milliseconds(50)

    /// The factor for the samples. Its square makes the fade sound even.
    static func level(withTimeLeft time: TimeSpan) -> Double {
        let share = (time.seconds / fadeTime.seconds).clamped(to: 0...1)
        return share * share
    }
}

extension PlayerState {
    public mutating func setSleepTimer(_ timer: SleepTimer?) {
        guard timer != sleepTimer else { return }
        sleepTimer = timer
        changes.insert(.options)
    }

    /// Whether the timer waits for the end of the album, and no later song of that is next.
    var sleepsAfterThisSong: Bool {
        guard sleepTimer == .endOfAlbum, let current = queue.current else { return false }
        guard let next = queue.order.afterFinishing(with: options) else { return true }
        let (this, following) = (albums[queue.entries[current].songID], albums[queue.entries[next].songID])
        guard this.album != .unknown, this.album == following.album else { return true }
        let endsPass = next != queue.order.following
        guard !endsPass, !options.shufflesSongs, following.place <= this.place else { return endsPass }
        // The album begins again, if this is the last of its songs in the queue.
        return !queue.entries.contains { albums[$0.songID].album == this.album && albums[$0.songID].place > this.place }
    }

    mutating func fallAsleep() {
        setPaused(true)
        setSleepTimer(nil)
    }
}
