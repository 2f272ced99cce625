import Model
import Platform
import Repositories
import SQLite
import UserData

/// Takes over from the files that MPD has left, which it only reads.
///
/// The first start takes all. Each later one takes what MPD has changed since the last look, as after a trial.
/// A run ends with another look, so whatever a start finds changed is newer than all that was done here.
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

    private let reader: MPDFileReader
    private let runningMPD: RunningMPD?
    private let outputs: [Output]

    public init(files: MPDFiles, runningMPD: RunningMPD?, outputs: [Output], queueLimit: Int) {
        reader = MPDFileReader(files: files, queueLimit: queueLimit)
        self.runningMPD = runningMPD
        self.outputs = outputs
    }

    /// For the start of a run. Returns whether MPD has run since the last one, and so may know of new music.
    /// It is one transaction, so after a crash it happens again, whole.
    public func takeOver(into userData: UserDataStore) async throws -> Bool {
        let isFirst = try await userData.read { try MetadataTable($0).value(.takeover) == nil }
        do {
            guard try await userData.read(isLookDue) || isFirst else { return false }
            let (summary, hasMPDRun) = try await userData.write { try takeChanges(into: $0, isFirst: isFirst) }
            Process.returnFreedMemory()
            if !summary.isEmpty {
                Log.info("Taken over from MPD, whose files stay as they are: \(summary.joined(separator: ", "))")
            }
            return hasMPDRun && !isFirst
        } catch  where !isFirst {
            Log.warning("cannot take over what has changed in MPD; the next start tries again: \(error)")
            return false
        }
    }

    /// For the end of a run: of MPD's changes so far, none may later replace what has been changed here.
    public func takeLastLook(for userData: UserDataStore) async {
        do {
            guard try await userData.read(isLookDue) else { return }
            try await userData.write { database in
                let facts = MetadataTable(database)
                var writer = MigrationWriter(from: MPDDatabase(parsing: ""), to: database, isFirst: false)
                if try hasChanged(reader.files.stickers, since: .mpdStickerStamp, in: facts) {
                    try StickerMerge(database: database).overrule(reader.stickers(), with: &writer)
                }
                try PlayerMerge(database: database).overruleQueue {
                    runningMPD?.queue() ?? reader.state().queue.map(\.song.uri)
                }
                try facts.set(.trialQueue, to: nil)
            }
        } catch {
            Log.warning("cannot note what MPD has changed so far: \(error)")
        }
    }

    @Sendable private func isLookDue(_ database: Database) throws -> Bool {
        let facts = MetadataTable(database)
        return try runningMPD != nil || facts.value(.trialQueue) != nil
            || hasChanged(reader.files.state, since: .mpdStateStamp, in: facts)
            || hasChanged(reader.files.stickers, since: .mpdStickerStamp, in: facts)
    }

    private func hasChanged(_ file: FilePath?, since stamp: MetadataTable.Name, in facts: MetadataTable) throws -> Bool
    {
        try file != nil && MPDFileReader.stamp(of: file) != facts.value(stamp)
    }

    private func takeChanges(into database: Database, isFirst: Bool) throws -> (summary: [String], hasMPDRun: Bool) {
        let facts = MetadataTable(database)
        let files = reader.files
        let hasNewStickers = try hasChanged(files.stickers, since: .mpdStickerStamp, in: facts)
        let hasNewState = try hasChanged(files.state, since: .mpdStateStamp, in: facts)
        let needsSongs = isFirst || hasNewStickers || hasNewState
        var writer = MigrationWriter(
            from: needsSongs ? reader.database() : MPDDatabase(parsing: ""), to: database, isFirst: isFirst)
        if isFirst {
            try facts.set(.takeover, to: Time.now)
            try writer.writeDates()
        }
        if hasNewStickers {
            let precedence = try stickerPrecedence(facts, isFirst: isFirst)
            try facts.set(.mpdStickerStamp, to: MPDFileReader.stamp(of: files.stickers))
            try StickerMerge(database: database).take(reader.stickers(), precedence: precedence, with: &writer)
        }
        let player = PlayerMerge(database: database)
        if isFirst { try player.noteAsTaken() }
        if hasNewState {
            try facts.set(.mpdStateStamp, to: MPDFileReader.stamp(of: files.state))
            try player.take(reader.state(), outputs: outputs, with: &writer)
        }
        try facts.set(.trialQueue, to: runningMPD == nil ? nil : player.ownQueueHash())
        return (writer.summary, hasNewStickers || hasNewState)
    }

    private func stickerPrecedence(_ facts: MetadataTable, isFirst: Bool) throws -> StickerMerge.Precedence {
        let hasTrialCrashed = try facts.value(.trialQueue) != nil
        guard try !isFirst && facts.value(.mpdStickerStamp) ?? 0 == 0 else { return hasTrialCrashed ? .ours : .theirs }
        // No earlier look has kept MPD's stickers, so only the file's time tells whether any are new.
        let modified = reader.files.stickers.flatMap { try? Files.status($0).modified } ?? 0
        let wasTakenWhole = try facts.value(.mpdStickerStamp) == nil && modified <= facts.value(.takeover) ?? 0
        return wasTakenWhole ? .nothingIsNew : .ours
    }
}
