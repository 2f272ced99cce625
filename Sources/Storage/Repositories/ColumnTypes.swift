import Model
import Platform
import SQLite

// How the model's own types go into a statement and come out of a row.

extension SongID: Bindable {
    public func bind(to row: borrowing Row, at index: Int32) { number.bind(to: row, at: index) }
}

extension AlbumID: Bindable {
    public func bind(to row: borrowing Row, at index: Int32) { number.bind(to: row, at: index) }
}

extension URI: Bindable {
    public func bind(to row: borrowing Row, at index: Int32) { bytes.bind(to: row, at: index) }
}

extension FilePath: Bindable {
    public func bind(to row: borrowing Row, at index: Int32) { bytes.bind(to: row, at: index) }
}

extension PartitionName: Bindable {
    public func bind(to row: borrowing Row, at index: Int32) { bytes.bind(to: row, at: index) }
}

extension Row {
    func flag(_ column: Int32) -> Bool { integer(column) != 0 }
    func optionalFlag(_ column: Int32) -> Bool? { isNull(column) ? nil : flag(column) }
    func songID(_ column: Int32) -> SongID { SongID(int32(column)) }
    func albumID(_ column: Int32) -> AlbumID { AlbumID(int32(column)) }
    func uri(_ column: Int32) -> URI { URI(bytes(column)) }
}
