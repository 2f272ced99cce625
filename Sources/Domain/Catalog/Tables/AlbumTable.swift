import Model
import Platform
import Repositories

/// The albums of one generation of the index. A row is the number of an album's id.
final class AlbumTable: Sendable {
    /// By row. An id that no album has is empty.
    let tags: [Tags]
    private let columns: Locked<[Tag: TagColumn]> = Locked([:])

    init(_ albums: AlbumRepository) throws {
        var tags: [Tags] = []
        try albums.forEachAlbum { id, albumTags in
            guard id.number >= tags.count else { return }
            tags += repeatElement(Tags(), count: Int(id.number) - tags.count)
            tags.append(albumTags)
        }
        self.tags = tags
    }

    /// A tag of every album, with the tag's fallbacks applied.
    func column(_ tag: Tag) -> TagColumn {
        columns.withLock { loaded in
            let column = loaded[tag] ?? TagColumn(valuesByRow: tags.map { $0.valuesWithFallback(tag) })
            loaded[tag] = column
            return column
        }
    }
}
