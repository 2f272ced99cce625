import Model
import Platform
import Sound

@testable import Playback

/// A player's state with a test in the engine's place. Songs of the library are named by their ids and last 100 s.
struct PlayerRig {
    var state: PlayerState

    init(songs count: Int32 = 3, seed: UInt64 = 1, options: (inout PlaybackOptions) -> Void = { _ in }) throws {
        state = PlayerState(queue: Queue(generator: SeededGenerator(seed: seed)), lengthLimit: 20) { reference in
            switch reference {
            case .library(let id): Song(id: id, uri: "\(id.number)", duration: .seconds(100))
            case .other(let song): song
            }
        }
        var chosen = PlaybackOptions()
        options(&chosen)
        state.setOptions(chosen)
        try state.add(songs(1..<count + 1), at: .end)
        _ = state.settle()
    }

    var queued: [Int32] { state.queue.entries.map(\.songID.number) }
    var playing: Int32? { state.playing?.song.id?.number }

    /// Ends a change, and gives its events as the log shows them.
    mutating func events() -> [String] { state.settle()?.events.map(\.description) ?? [] }

    mutating func hear(upTo seconds: Int) { state.observe(position: .seconds(seconds), isEndless: false) }

    /// As the engine does, goes on into the cued track if there is one.
    mutating func finishSong() {
        guard let token = state.playing?.token else { return }
        state.cueSuccessor()
        hear(upTo: 100)
        state.handle(state.cued.map { .advanced(from: token, to: $0.token) } ?? .ended(token: token))
    }

    mutating func failSong() {
        if let token = state.playing?.token { state.handle(.failed(token: token, message: "broken")) }
    }

    /// Starts playing, and forgets the events and commands of that.
    mutating func begin(at position: Int = 0) throws {
        try state.play(position)
        _ = events()
        state.commands = []
    }

    /// What the engine has been told since the last call.
    mutating func commands() -> [String] {
        exchange(&state.commands, with: []).map { command in
            switch command {
            case .play(let track, let time, let isPaused): "\(isPaused ? "hold" : "play") \(track.song.uri) at \(time)"
            case .setNext(let track): "next \(track?.song.uri ?? "none")"
            case .setPaused(let isPaused): isPaused ? "pause" : "resume"
            case .stop: "stop"
            case .setOptions: "options"
            }
        }
    }
}

func songs(_ numbers: some Sequence<Int32>) -> [SongReference] { numbers.map { .library(SongID($0)) } }
