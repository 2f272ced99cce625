import Model
import Platform
import Text

/// The order of songs within a folder: by album, disc, track and file name.
enum AlbumOrder {
    static func sorted<Item>(_ items: [Item], song: (Item) -> Song) -> [Item] {
        var albumKeys: [Bytes: Bytes] = ["": ""]
        let keys = items.map { item in
            let tags = song(item).tags
            let album = tags[.album] ?? ""
            let albumKey = albumKeys[album] ?? Collation.key(for: album)
            albumKeys[album] = albumKey
            return (albumKey, tags[.disc]?.leadingInteger ?? 0, tags[.track]?.leadingInteger ?? 0)
        }
        // Few folders need their file names, so those keys are made on demand.
        var nameKeys = [Bytes?](repeating: nil, count: items.count)
        func nameKey(_ index: Int) -> Bytes {
            let name = song(items[index]).uri.fileName
            let key = nameKeys[index] ?? Collation.key(for: name) + name
            nameKeys[index] = key
            return key
        }
        return items.indices.sorted { keys[$0] == keys[$1] ? nameKey($0) < nameKey($1) : keys[$0] < keys[$1] }.map {
            items[$0]
        }
    }
}
