import DataFiles
import Model
import Platform
import Repositories
import SQLite

/// What queries have loaded of the user data: stickers, plays and heirs.
///
/// It is apart from the index's columns, which no play or rating touches. Each use first catches up with the songs
/// that have changed.
final class RecordColumns: Sendable {
    /// What has been loaded, as it was at one revision.
    private struct State {
        var revision: Int = 0
        /// The latest used comes last.
        var stickers: [(name: Bytes, column: StickerColumn)] = []
        var history: HistoryColumn?
        var lastPlays: SongTimes?
        var successors: [SongID: SongID]?
        var eldest: [SongID: SongID]?
    }

    private static let stickerLimit: Int = 16
    /// After more changes than this, loading anew is quicker than catching up.
    private static let changeLimit: Int = 5000

    private let readers: DatabaseReaders
    private let state: Locked<State> = Locked(State())

    init(readers: DatabaseReaders) { self.readers = readers }

    func stickers(named name: Bytes) throws -> StickerColumn {
        try withCurrentState { state, database in
            let known = state.stickers.firstIndex { $0.name == name }.map { state.stickers.remove(at: $0).column }
            var column = known ?? StickerColumn()
            if known == nil {
                try StickerRepository(database).forEachSong(with: name) { column.set($1, of: $0.number) }
            }
            state.stickers = state.stickers.suffix(Self.stickerLimit - 1) + [(name, column)]
            return column
        }
    }

    func history() throws -> HistoryColumn {
        try withCurrentState { state, database in
            if let history = state.history { return history }
            var history = HistoryColumn()
            try PlayRepository(database).forEachPlay { history.add($0, number: $1) }
            state.history = history
            return history
        }
    }

    /// When each song last began to play, by the history. The plays of those that it stands in for count too.
    func lastPlays() throws -> SongTimes {
        try withCurrentState { state, database in
            if let times = state.lastPlays { return times }
            var times = SongTimes()
            try PlayRepository(database).forEachLastPlay { times.raise($0.song, to: $0.time) }
            for (missing, present) in try Self.successors(&state, database) { times.raise(present, to: times[missing]) }
            state.lastPlays = times
            return times
        }
    }

    /// The present song that stands in for each missing one that has such a song.
    func successors() throws -> [SongID: SongID] { try withCurrentState(Self.successors) }

    /// For each present song that stands in for an older one, the oldest of those.
    func eldest() throws -> [SongID: SongID] {
        try withCurrentState { state, database in
            if let eldest = state.eldest { return eldest }
            let olderOnes = try Self.successors(&state, database).filter { missing, present in missing < present }
            let eldest = Dictionary(olderOnes.map { missing, present in (present, missing) }, uniquingKeysWith: min)
            state.eldest = eldest
            return eldest
        }
    }

    private static func successors(_ state: inout State, _ database: Database) throws -> [SongID: SongID] {
        let successors = try state.successors ?? HeirRepository(database).successors()
        state.successors = successors
        return successors
    }

    /// The transaction begins inside the lock, so that no reader sees an older revision than the state has.
    private func withCurrentState<Result>(_ body: (inout State, Database) throws -> Result) throws -> Result {
        try state.withLock { state in
            try readers.readUserData { database in
                try Self.catchUp(&state, with: database)
                return try body(&state, database)
            }
        }
    }

    private static func catchUp(_ state: inout State, with database: Database) throws {
        let latest = try RevisionRepository(database).latest()
        guard latest != state.revision else { return }
        let changed = try RevisionRepository(database).songs(changedAfter: state.revision, limit: changeLimit + 1)
        guard changed.count <= changeLimit else {
            state = State(revision: latest)
            return
        }
        if changed.contains(.unknown) { (state.successors, state.eldest, state.lastPlays) = (nil, nil, nil) }
        for song in changed {
            for index in state.stickers.indices {
                let value = try StickerRepository(database).value(of: state.stickers[index].name, on: .song(song))
                state.stickers[index].column.set(value, of: song.number)
            }
            guard state.lastPlays != nil, let time = try PlayRepository(database).lastPlay(of: song) else { continue }
            let present = state.successors?[song] ?? song
            state.lastPlays?.raise(present, to: time)
        }
        if state.history != nil {
            for (play, number) in try PlayRepository(database).plays(of: changed) {
                state.history?.add(play, number: number)
            }
        }
        state.revision = latest
    }
}

/// A time for each song, in seconds since 1970. Zero stands for never.
struct SongTimes: Sendable {
    private var times: [UInt32] = []

    subscript(song: SongID) -> Int { times.indices.contains(Int(song.number)) ? Int(times[Int(song.number)]) : 0 }

    mutating func raise(_ song: SongID, to time: Int) {
        guard song > .unknown, time > self[song] else { return }
        while times.count <= song.number { times.append(0) }
        times[Int(song.number)] = UInt32(clamping: time)
    }
}
