import Model
import Platform
import Repositories

/// A song's place in a `SongTable`.
typealias SongRow = Int32

/// Songs as rows of integer columns, which is all that sorting, grouping and counting need.
protocol SongTable {
    /// A tag of every row, with the tag's fallbacks applied.
    func column(_ tag: Tag) throws -> TagColumn
    /// A number of every row.
    func numbers(_ field: NumberField) throws -> [UInt32]
    func stickers(named name: Bytes) throws -> StickerColumn
    func songID(of row: SongRow) -> SongID
}

/// A few songs that have been read whole. A row is a place in the array.
struct RowTable: SongTable {
    let songs: [Song]
    let lookup: CatalogLookup

    func column(_ tag: Tag) -> TagColumn { TagColumn(valuesByRow: songs.map { $0.tags.valuesWithFallback(tag) }) }
    func numbers(_ field: NumberField) -> [UInt32] { songs.map(field.value) }
    func songID(of row: SongRow) -> SongID { songs[Int(row)].id ?? .unknown }

    func stickers(named name: Bytes) throws -> StickerColumn {
        var column = StickerColumn()
        for (row, song) in songs.enumerated() { column.set(try lookup.sticker(name, of: song), of: SongRow(row)) }
        return column
    }
}
