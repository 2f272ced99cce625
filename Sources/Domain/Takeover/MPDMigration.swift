import Model
import Platform
import Repositories
import UserData

/// Fills new user data from the files that MPD has left, which it only reads.
public struct MPDMigration: Sendable {
    /// An output of this server, whose state MPD may have saved.
    public struct Output: Sendable {
        let name: Bytes
        let nameInMPD: Bytes
        /// Whether its mixer is one whose volume MPD keeps in the state file.
        let takesVolume: Bool

        /// `settings` is nil for the output that is chosen when none is configured.
        public init(name: Bytes, settings: OutputSettings?) {
            self.name = name
            nameInMPD = settings?.name ?? "default detected output"
            takesVolume = ["software", "null"].contains(settings?.options["mixer_type"])
        }
    }

    private static let fileSizeLimit: Int = 1 << 30

    private let files: MPDFiles
    private let partition: PartitionName
    private let outputs: [Output]
    private let queueLimit: Int

    public init(files: MPDFiles, partition: PartitionName, outputs: [Output], queueLimit: Int) {
        self.files = files
        self.partition = partition
        self.outputs = outputs
        self.queueLimit = queueLimit
    }

    /// Migrates, unless that has happened before.
    /// The mark that it has is part of the one transaction, so after a crash it happens again, whole.
    public func runOnce(into userData: UserDataStore) async throws {
        let timeOfMigration = try await userData.read { try MetadataTable($0).value(.takeover) }
        guard timeOfMigration == nil else { return }
        let taken = try await userData.write { database in
            let mpdDatabase = readDatabase()
            let state = readState()
            let stickers = readStickers()
            var writer = MigrationWriter(from: mpdDatabase, to: database)
            try writer.writeDates()
            try writer.writeStickers(stickers)
            try writer.writePlayer(from: state, partition: partition)
            try writer.writeOutputs(outputs, from: state, partition: partition)
            try MetadataTable(database).set(.takeover, to: Time.now)
            return writer.summary
        }
        guard !taken.isEmpty else { return }
        Process.returnFreedMemory()
        Log.info("Taken over from MPD, whose files stay as they are: \(taken.joined(separator: ", "))")
    }

    private func readDatabase() -> MPDDatabase {
        let database = MPDDatabase(parsing: content(of: files.database))
        warn(of: database.damage, in: files.database)
        return database
    }

    private func readState() -> MPDState {
        let state = MPDState(parsing: content(of: files.state), queueLimit: queueLimit)
        warn(of: state.damage, in: files.state)
        if state.hasMounts { Log.warning("MPD's mounts are not taken over; add their folders as sources") }
        return state
    }

    private func readStickers() -> MPDStickers {
        let stickers = MPDStickers(parsing: content(of: files.stickers))
        guard let path = files.stickers else { return stickers }
        warn(of: stickers.damage, in: path)
        if stickers.unfitCount > 0 {
            Log.warning(
                "\(path): stickers left out for an unknown type, a line break or their length: \(stickers.unfitCount)")
        }
        for journal in [path + "-wal", path + "-journal"] {
            guard let size = try? Files.status(journal).size, size > 0 else { continue }
            Log.warning("\(journal) holds unfinished changes, which are not taken over; MPD was not stopped cleanly")
        }
        return stickers
    }

    /// The content of a file. It is empty where MPD has never written the file, or where it cannot be read.
    private func content(of path: FilePath?) -> Bytes {
        guard let path else { return "" }
        do {
            return try Files.read(path, limit: Self.fileSizeLimit)
        } catch {
            let isMissing = (error as? SystemError)?.isMissingFile == true
            if !isMissing { Log.warning("\(error); it is not taken over") }
            return ""
        }
    }

    private func warn(of damage: String?, in path: FilePath?) {
        guard let damage, let path else { return }
        Log.warning("cannot read all of MPD's file \(path): \(damage). The rest is taken over")
    }
}
