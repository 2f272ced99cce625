import Model
import Platform
import SQLite

/// The tables `outputs`, `rooms` and `equalizers`. Each knows an output by its name.
public struct OutputRepository {
    private let database: Database

    public init(_ database: Database) { self.database = database }

    public func outputs() throws -> [SavedOutput] {
        try database.rows("SELECT name, is_enabled, volume, partition FROM outputs") { row in
            SavedOutput(
                name: row.bytes(0), isEnabled: row.flag(1), volume: row.optionalInteger(2),
                partition: PartitionName(row.bytes(3)))
        }.map { output in
            var output = output
            output.rooms = try rooms(of: output.name)
            output.equalizer = try equalizer(of: output.name)
            return output
        }
    }

    /// Leaves its rooms and its equaliser as they are.
    public func saveSwitches(of output: SavedOutput) throws {
        try database.run(
            "REPLACE INTO outputs VALUES (?, ?, ?, ?)", output.name, output.isEnabled, output.volume, output.partition)
    }

    public func save(_ output: SavedOutput) throws {
        try saveSwitches(of: output)
        try database.run("DELETE FROM rooms WHERE output = ?", output.name)
        for room in output.rooms {
            try database.run(
                "INSERT INTO rooms VALUES (?, ?, ?, ?, ?, ?)", output.name, room.id, room.name, room.isEnabled,
                room.volume, room.delay.milliseconds)
        }
        try database.run("DELETE FROM equalizers WHERE output = ?", output.name)
        guard let equalizer = output.equalizer else { return }
        try database.run(
            "INSERT INTO equalizers VALUES (?, ?, ?)", output.name, equalizer.chosen.bytes, equalizer.configured.bytes)
    }

    private func rooms(of output: Bytes) throws -> [Room] {
        try database.rows(
            "SELECT id, name, is_enabled, volume, delay_ms FROM rooms WHERE output = ? ORDER BY rowid", output
        ) { row in
            var room = Room(id: row.bytes(0), name: row.bytes(1))
            room.isEnabled = row.flag(2)
            room.volume = row.integer(3).clamped(to: 0...100)
            room.delay = .milliseconds(row.integer(4).clamped(to: Room.delays))
            return room
        }
    }

    private func equalizer(of output: Bytes) throws -> SavedOutput.Equalizer? {
        try database.firstRow("SELECT path, configured_path FROM equalizers WHERE output = ?", output) {
            SavedOutput.Equalizer(chosen: FilePath($0.bytes(0)), configured: FilePath($0.bytes(1)))
        }
    }
}
