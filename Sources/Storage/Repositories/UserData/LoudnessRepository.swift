import Model
import Platform
import SQLite

/// What is known of one song's loudness, and for how long that holds.
public enum LoudnessRecord: Equatable, Sendable {
    /// `content` is a hash of its audio, and `albumContent` of its album's. The latter is nil until that is measured.
    case measured(Measurement, content: Int, albumContent: Int?)
    /// It has gain tags, or cannot be decoded. That holds while its file has this `FileStatus.stamp`.
    case tagged(stamp: Int)
    case unreadable(stamp: Int)
}

/// The table `loudness`.
public struct LoudnessRepository {
    private let database: Database

    public init(_ database: Database) { self.database = database }

    public func record(of song: SongID) throws -> LoudnessRecord? {
        try database.firstRow("SELECT * FROM loudness WHERE song = ?", song) { row -> LoudnessRecord in
            switch row.bytes(1) {
            case "measured":
                let album = row.isNull(7) ? nil : row.level(at: 6)
                return .measured(
                    Measurement(track: row.level(at: 3), album: album), content: row.integer(2),
                    albumContent: row.optionalInteger(5))
            case "tagged": return .tagged(stamp: row.integer(2))
            default: return .unreadable(stamp: row.integer(2))
            }
        }
    }

    public func save(_ record: LoudnessRecord, of song: SongID) throws {
        switch record {
        case .measured(let measurement, let content, let albumContent):
            try database.run(
                "REPLACE INTO loudness VALUES (?, 'measured', ?, ?, ?, ?, ?, ?)", song, content, measurement.track.lufs,
                measurement.track.peak, albumContent, measurement.album?.lufs, measurement.album?.peak)
        case .tagged(let stamp): try save("tagged", stamp: stamp, of: song)
        case .unreadable(let stamp): try save("unreadable", stamp: stamp, of: song)
        }
    }

    private func save(_ state: String, stamp: Int, of song: SongID) throws {
        try database.run("REPLACE INTO loudness (song, state, content) VALUES (?, ?, ?)", song, state, stamp)
    }
}

extension Row {
    /// Reads two columns: the LUFS and the peak.
    fileprivate func level(at column: Int32) -> MeasuredLevel {
        MeasuredLevel(lufs: isNull(column) ? nil : number(column), peak: number(column + 1))
    }
}
