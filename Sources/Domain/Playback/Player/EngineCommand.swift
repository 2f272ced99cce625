import Model
import Platform
import Sound

/// A queue entry that has been handed to the engine.
struct LoadedTrack {
    /// Names it in the engine's events. Each start and each seek gets a new one, so late news can be told apart.
    let token: TrackToken
    let entry: QueueEntry
    /// Limited to the entry's range.
    let song: Song
}

/// What a `PlayerState` wants its engine to do.
enum EngineCommand {
    case play(LoadedTrack, from: TimeSpan, isPaused: Bool)
    /// Says what follows, so that the engine can open it ahead and join the two without a gap.
    case setNext(LoadedTrack?)
    case setPaused(Bool)
    case stop
    case setOptions(PlaybackOptions)
}
