import Model
import Platform
import Playback

/// The transport, the options and the volume of the caller's partition.
public struct PlayerControl: Service {
    public nonisolated static let permission: Permissions = .player

    private let caller: Caller

    public init(_ grant: Grant) { caller = grant.caller }

    /// Without a position, goes on from where it paused or stopped.
    public func play(at position: Int? = nil) throws { try caller.changePlayer { try $0.play(position) } }

    public func play(_ entry: EntryID) throws { try caller.changePlayer { try $0.play($0.queue.position(of: entry)) } }

    public func setPaused(_ isPaused: Bool) { caller.changePlayer { $0.setPaused(isPaused) } }

    public func togglePause() { caller.changePlayer { $0.setPaused($0.playback == .play) } }

    public func stop() { caller.changePlayer { $0.stop() } }

    public func next() throws { try caller.changePlayer { try $0.next() } }

    public func previous() throws { try caller.changePlayer { try $0.previous() } }

    public func seek(at position: Int, to time: TimeSpan) throws {
        try caller.changePlayer { try $0.seek(position, to: time) }
    }

    public func seek(in entry: EntryID, to time: TimeSpan) throws {
        try caller.changePlayer { try $0.seek($0.queue.position(of: entry), to: time) }
    }

    public func seek(to time: TimeSpan) throws { try caller.changePlayer { try $0.seekCurrent(to: time) } }

    public func seek(by offset: TimeSpan) throws { try caller.changePlayer { try $0.seekCurrent(by: offset) } }

    public func clearError() { caller.changePlayer { $0.clearError() } }

    public func changeOptions(_ edit: (inout PlaybackOptions) throws -> Void) rethrows {
        var options = caller.player.state.options
        try edit(&options)
        caller.changePlayer { $0.setOptions(options) }
    }

    /// Must come before albums are shuffled, or the sleep timer waits for the end of one.
    public func prepareAlbums() async throws { try await caller.backend.partitions.loadAlbums() }

    public func setSleepTimer(_ timer: SleepTimer?) { caller.changePlayer { $0.setSleepTimer(timer) } }

    public func setVolume(_ percent: Int) throws { try caller.backend.partitions.setVolume(percent, of: caller.player) }

    public func changeVolume(by percent: Int) throws {
        try caller.backend.partitions.changeVolume(by: percent, of: caller.player)
    }
}
