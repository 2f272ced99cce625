import Model
import Platform

/// Where a picture is. It holds none of the picture.
public struct Cover: Sendable {
    enum Place: Sendable {
        /// `folder` is the folder of the library whose disk it is on, unless it is an offline copy or lies outside.
        case file(FilePath, folder: URI?)
        /// A song that was asked for its own picture.
        case song(Song)
        /// A song that stands in for a missing image file. If it cannot be read, there is no cover.
        case songInPlaceOfFile(Song)
    }

    let place: Place

    init(_ place: Place) { self.place = place }

    public init(embeddedIn song: Song) { place = .song(song) }
}

/// A part of a picture.
public struct PicturePiece: Sendable {
    /// The size of the whole picture.
    public let totalSize: Int
    public let mimeType: Bytes?
    public let data: Bytes
}
