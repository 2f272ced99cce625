import DataFiles
import Model
import Platform
import Repositories
import SQLite
import UserData

/// What the indexer derives from the index and the user data, without reading a file: corrected tags and albums.
///
/// The work that waits is noted in the databases, so after a crash the next job does it.
extension Indexer {
    private static let songsPerCorrection: Int = 10_000
    private static let foldersPerGrouping: Int = 1000

    /// Brings the corrections and the albums up to date.
    func revise(context: ScanContext) async throws {
        try await applyCorrections(context: context)
        try await groupAlbums(context: context)
    }

    /// The songs of these changes, with the corrections that the user has made to them.
    func corrected(_ changes: IndexChanges, context: ScanContext) throws -> IndexChanges {
        try context.readers.readUserData { database in
            let corrections = CorrectionRepository(database)
            guard try corrections.hasAny() else { return changes }
            var changes = changes
            var unsorted: Set<URI> = []
            changes.songs = try changes.songs.map { entry in
                let song = entry.indexed.corrected(by: try corrections.corrections(of: entry.indexed.id))
                guard song != entry.indexed else { return entry }
                if Self.differInOrder(song.song, entry.indexed.song) { unsorted.insert(song.uri.parent) }
                return IndexChanges.Entry(song)
            }
            try sort(folders: unsorted, in: &changes)
            return changes
        }
    }

    /// Commits changes that may give songs other artists.
    func commitRetagged(_ changes: IndexChanges) async throws {
        var renames = try ArtistRenames(in: changes, highestKnownID: knownBeforeJob, index: songs)
        try commit(changes)
        guard !renames.isEmpty else { return }
        try renames.findDeparted(index: TagRepository(database))
        try await userData.write { [renames] in try renames.record(in: ArtistRepository($0)) }
    }

    /// Has these songs, whose inheritance has changed, take the albums and corrections that they now stand in for.
    func passOnToHeirs(_ ids: Set<SongID>) async throws {
        let present = try songs.songs(Array(ids))
        guard !present.isEmpty else { return }
        try database.writing { try AlbumRepository(database).noteUngrouped(removed: [], added: present) }
        try await userData.write { database in
            let corrections = CorrectionRepository(database)
            guard try corrections.hasAny() else { return }
            for song in present { try corrections.markUnapplied(song.id) }
        }
    }

    func groupAlbums(context: ScanContext) async throws {
        while try !AlbumRepository(database).ungrouped(limit: 1).folders.isEmpty {
            let plan = try context.readers.readUserData { userData in
                try database.reading {
                    try AlbumPlan(folderLimit: Self.foldersPerGrouping, index: database, userData: userData)
                }
            }
            try await userData.write(plan.record)
            try commit(plan.changes)
        }
    }

    func commit(_ changes: AlbumChanges) throws {
        try IndexWriter(database).apply(changes)
        if !changes.added.isEmpty || !changes.removed.isEmpty { hasCommitted.value = true }
        try log.keepWithinLimit()
    }

    private func applyCorrections(context: ScanContext) async throws {
        while let waiting = try await userData.read({
            try CorrectionRepository($0).unapplied(limit: Self.songsPerCorrection)
        }) {
            var changes = IndexChanges()
            var unsorted: Set<URI> = []
            try context.readers.readUserData { userData in
                let present = try Set(waiting.songs.compactMap { try HeirRepository(userData).successor(of: $0)?.id })
                for old in try songs.songs(Array(present)) {
                    let new = old.corrected(by: try CorrectionRepository(userData).corrections(of: old.id))
                    if new != old { changes.songs.append(IndexChanges.Entry(new)) }
                    if Self.differInOrder(new.song, old.song) { unsorted.insert(new.uri.parent) }
                }
            }
            try sort(folders: unsorted, in: &changes)
            try await commitRetagged(changes)
            touched.formUnion(changes.songs.map(\.indexed.id))
            try log.synchronize()
            try await userData.write { try CorrectionRepository($0).markApplied(upTo: waiting.lastNumber) }
        }
    }

    private static func differInOrder(_ first: Song, _ second: Song) -> Bool {
        [Tag.album, .disc, .track].contains { first.tags[$0] != second.tags[$0] }
    }

    /// Puts the songs of these folders in the order that they have after the changes.
    private func sort(folders uris: Set<URI>, in changes: inout IndexChanges) throws {
        guard !uris.isEmpty else { return }
        let newSongs = Dictionary(changes.songs.map { ($0.indexed.id, $0.indexed.song) }) { _, last in last }
        changes.folders += try uris.subtracting(changes.folders.map(\.uri)).compactMap(
            FolderRepository(database).folder)
        for (index, folder) in changes.folders.enumerated() where uris.contains(folder.uri) && !folder.isCueSheet {
            let listed = try folder.songs.compactMap { try newSongs[$0] ?? songs.song($0)?.song }
            changes.folders[index].songs = AlbumOrder.sorted(listed, song: \.self) { _ in nil }.compactMap(\.id)
        }
    }
}
