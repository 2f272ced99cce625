import Model
import Platform
import Repositories
import UserData

/// Fills new user data from the files that MPD has left, which it only reads.
public struct MPDMigration: Sendable {
    public struct Output: Sendable {
        let name: Bytes
        let nameInMPD: Bytes
        let takesVolume: Bool

        /// `settings` is nil for the output that is chosen when none is configured.
        public init(name: Bytes, settings: OutputSettings?) {
            self.name = name
            nameInMPD = settings?.name ?? "default detected output"
            takesVolume = ["software", "null"].contains(settings?.options["mixer_type"])
        }
    }

    private static let fileSizeLimit: Int = 1 << 30

    private let files: (database: FilePath?, state: FilePath?, stickers: FilePath?)
    private let partition: PartitionName
    private let outputs: [Output]
    private let queueLimit: Int

    public init(
        files: (database: FilePath?, state: FilePath?, stickers: FilePath?), partition: PartitionName,
        outputs: [Output],
        queueLimit: Int
    ) {
        (self.files, self.partition, self.outputs, self.queueLimit) = (files, partition, outputs, queueLimit)
    }

    /// The mark that this has happened is part of the one transaction, so after a crash it happens again, whole.
    public func runOnce(into userData: UserDataStore) async throws {
        guard try await userData.read({ try MetadataTable($0).value(.takeover) }) == nil else { return }
        let taken = try await userData.write { database in
            let (songs, state, stickers) = (readDatabase(), readState(), readStickers())
            var transfer = Transfer(from: songs, to: database)
            try transfer.takeDates()
            try transfer.take(stickers)
            try transfer.take(state, partition: partition)
            try transfer.takeOutputs(outputs, from: state, partition: partition)
            try MetadataTable(database).set(.takeover, to: Time.now)
            return transfer.taken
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
        for journal in [path + "-wal", path + "-journal"] where (try? Files.status(journal).size) ?? 0 > 0 {
            Log.warning("\(journal) holds unfinished changes, which are not taken over; MPD was not stopped cleanly")
        }
        return stickers
    }

    /// Empty where MPD has never written the file.
    private func content(of path: FilePath?) -> Bytes {
        do {
            return try path.map { try Files.read($0, limit: Self.fileSizeLimit) } ?? ""
        } catch {
            if (error as? SystemError)?.isMissingFile != true { Log.warning("\(error); it is not taken over") }
            return ""
        }
    }

    private func warn(of damage: String?, in path: FilePath?) {
        guard let damage, let path else { return }
        Log.warning("cannot read all of MPD's file \(path): \(damage). The rest is taken over")
    }
}
