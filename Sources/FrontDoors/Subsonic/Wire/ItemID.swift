import Model
import Platform

/// An id as apps have it: letters for its kind, and then a number. None holds a path.
/// Apps file their offline copies under these, so the spelling never changes.
enum ItemID: Equatable, Sendable {
    case item(LibraryItem)
    case playlist(PlaylistID)
    /// An entry of the jukebox that is no song of the library.
    case queued(EntryID)

    init?(_ text: Bytes) {
        let kind = Bytes(text.array.prefix { !$0.isDigit })
        guard let number = text.part(from: kind.count).integer else { return nil }
        let small = Int32(exactly: number)
        switch (kind, small) {
        case ("f", _): self = .item(.folder(FolderID(number)))
        case ("s", let small?): self = .item(.song(SongID(small)))
        case ("al", let small?): self = .item(.album(AlbumID(small)))
        case ("ar", let small?): self = .item(.artist(ArtistID(Int(small))))
        case ("p", let small?): self = .playlist(PlaylistID(Int(small)))
        case ("q", let small?): self = .queued(EntryID(small))
        default: return nil
        }
    }

    func append(to buffer: inout ByteBuffer) {
        let (kind, number): (StaticString, Int) =
            switch self {
            case .item(.folder(let id)): ("f", id.number)
            case .item(.song(let id)): ("s", Int(id.number))
            case .item(.album(let id)): ("al", Int(id.number))
            case .item(.artist(let id)): ("ar", id.number)
            case .playlist(let id): ("p", id.number)
            case .queued(let id): ("q", Int(id.number))
            }
        buffer.append(literal: kind)
        buffer.append(decimal: number)
    }

    // MARK: Each kind, or nil for an id of another

    var item: LibraryItem? { if case .item(let item) = self { item } else { nil } }
    var song: SongID? { if case .item(.song(let id)) = self { id } else { nil } }
    var album: AlbumID? { if case .item(.album(let id)) = self { id } else { nil } }
    var artist: ArtistID? { if case .item(.artist(let id)) = self { id } else { nil } }
    var playlist: PlaylistID? { if case .playlist(let id) = self { id } else { nil } }
}

extension LibraryItem {
    static func folder(at uri: URI) -> LibraryItem { .folder(FolderID(of: uri)) }
}
