import Model
import Platform
import Repositories
import SQLite
import UserData

/// Takes over from the files that MPD has left, which it only reads.
///
/// The first start takes all. Each later one takes what MPD has changed since the last look, as after a trial.
/// `TrialWatch` sees to it that those changes are newer than all that was done here.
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

    let reader: MPDFileReader
    let runningMPD: RunningMPD?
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
        let queue = QueueMerge(database: database)
        if isFirst { try facts.set(.takenQueue, to: queue.ownHash()) }
        if hasNewState {
            // A release that kept no note of MPD's state has taken it over already.
            let isComparable = try isFirst || facts.value(.mpdStateStamp) != nil
            try facts.set(.mpdStateStamp, to: MPDFileReader.stamp(of: files.state))
            let state = reader.state()
            try queue.take(state, with: &writer)
            let settings = SettingsMerge(database: database)
            let changed = try settings.changes(in: state, isFirst: isFirst)
            if isComparable { try settings.take(changed, of: state, outputs: outputs, with: &writer) }
        }
        try facts.set(.trialQueue, to: runningMPD == nil ? nil : queue.ownHash())
        return (writer.summary, hasNewStickers || hasNewState)
    }

    private func stickerPrecedence(_ facts: MetadataTable, isFirst: Bool) throws -> StickerMerge.Precedence {
        guard !isFirst, try facts.value(.mpdStickerStamp) == nil else { return .theirs }
        // No earlier look has kept MPD's stickers, so only the file's time tells whether any are new.
        let modified = reader.files.stickers.flatMap { try? Files.status($0).modified } ?? 0
        let wasTakenWhole = try modified <= facts.value(.takeover) ?? 0
        return wasTakenWhole ? .nothingIsNew : .ours
    }
}
