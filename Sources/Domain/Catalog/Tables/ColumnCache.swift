import Model
import Platform
import Repositories

/// What has been loaded of one generation of the index. Nothing in it changes once it has been loaded.
final class ColumnCache: Sendable {
    let generation: Int
    /// The listed songs in the library's order.
    let order: Locked<[SongRow]?> = Locked(nil)
    let listedRows: Locked<RowSet?> = Locked(nil)
    /// Each tag's own values, by the tag's raw value.
    let plainColumns: [Locked<TagColumn?>] = Tag.allCases.map { _ in Locked(nil) }
    /// The same with each tag's fallbacks applied.
    let columnsWithFallbacks: [Locked<TagColumn?>] = Tag.allCases.map { _ in Locked(nil) }
    let numbers: Locked<[NumberField: [UInt32]]> = Locked([:])
    let albumMap: Locked<AlbumMap?> = Locked(nil)
    let albums: Locked<AlbumTable?> = Locked(nil)
    let albumShelf: Locked<AlbumShelf?> = Locked(nil)
    let artistShelf: Locked<ArtistShelf?> = Locked(nil)
    let folderURIs: Locked<[FolderID: URI]?> = Locked(nil)

    init(generation: Int) { self.generation = generation }
}

/// Keeps the columns of the newest generation that a query has seen.
final class ColumnCaches: Sendable {
    private let newest: Locked<ColumnCache?> = Locked(nil)

    func cache(for generation: Int) -> ColumnCache {
        newest.withLock { newest in
            if let newest, newest.generation == generation { return newest }
            let fresh = ColumnCache(generation: generation)
            // A query that began before the last commit gets columns of its own.
            if generation > newest?.generation ?? -1 { newest = fresh }
            return fresh
        }
    }
}

extension Locked {
    /// The value, which is loaded if there is none yet. Others who want it wait for the first to load it.
    func loading<Value>(_ load: () throws -> Value) rethrows -> Value where State == Value? {
        try withLock { slot in
            let value = try slot ?? load()
            slot = value
            return value
        }
    }
}
