import Model
import Platform
import Repositories
import UserData

/// Keeps track of which server has changed a thing last, while both run.
/// Whatever MPD has at the time of a change here is noted as seen, so that no later start takes it for news.
@Loop public final class TrialWatch {
    private static let timeBetweenLooks: TimeSpan = .seconds(1)

    private let reader: MPDFileReader
    private let mpd: RunningMPD
    private let userData: UserDataStore
    private let thread: WorkerPool = WorkerPool(name: "trial")
    private var stickerStamp: Int?
    private var ownSettings: [Bytes: Bytes]

    /// Nil unless this run is a trial. It starts to watch the queue and the settings.
    public init?(after migration: MPDMigration, userData: UserDataStore) async throws {
        guard let mpd = migration.runningMPD else { return nil }
        self.mpd = mpd
        self.userData = userData
        reader = migration.reader
        ownSettings = try await userData.read { try SettingsMerge(database: $0).ownValues() }
        Loop.spawn { [self] in
            while true {
                await Loop.sleep(for: Self.timeBetweenLooks)
                await lookAtPlayers()
            }
        }
    }

    /// Call it before a sticker is changed here, which then builds on MPD's latest value.
    public func takeNewStickers() async {
        await reportingFaults {
            let stamp = try await thread.run { [reader] in MPDFileReader.stamp(of: reader.files.stickers) }
            guard stamp != stickerStamp else { return }
            try await userData.write { [reader] database in
                var writer = MigrationWriter(from: MPDDatabase(parsing: ""), to: database, isFirst: false)
                try StickerMerge(database: database).takeNewValues(reader.stickers(), with: &writer)
            }
            stickerStamp = stamp
        }
    }

    /// Call it at the end too, once the players have been saved.
    public func lookAtPlayers() async {
        await reportingFaults {
            if try await userData.read({ try QueueMerge(database: $0).hasChangedInTrial() }) {
                let theirs = try await thread.run { [mpd, reader] in mpd.queue() ?? reader.state().queue.map(\.song.uri)
                }
                try await userData.write { try QueueMerge(database: $0).overrule(theirs) }
            }
            let settings = try await userData.read { try SettingsMerge(database: $0).ownValues() }
            let changed = settings.keys.filter { settings[$0] != ownSettings[$0] }
            ownSettings = settings
            guard !changed.isEmpty, let status = try await thread.run({ [mpd] in mpd.status() }) else { return }
            try await userData.write { try SettingsMerge(database: $0).overrule(Array(changed), status: status) }
        }
    }

    private func reportingFaults(_ look: () async throws -> Void) async {
        do { try await look() } catch { Log.warnOnce("cannot note what MPD has changed during the trial: \(error)") }
    }
}
