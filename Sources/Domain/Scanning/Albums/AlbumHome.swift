import Model
import Platform
import Repositories
import Text

/// The folder of an album, in which the folders of its discs count as one.
///
/// `Wall/CD1` is at home in `Wall`, and so is `Wall (Disc 2)`, even if no folder has that very name.
struct AlbumHome: Hashable, Comparable {
    let uri: URI

    init(of folder: URI) {
        let title = DiscName(folder.fileName)?.title
        uri = title.map { $0.isEmpty ? folder.parent : folder.parent / $0 } ?? folder
    }

    static func < (left: AlbumHome, right: AlbumHome) -> Bool { left.uri < right.uri }

    /// The folders of the index that are at home here, and those of their cue sheets, in the order of their discs.
    func folders(in index: FolderRepository) throws -> [Folder] {
        let nearby =
            try [uri] + index.children(of: uri).map(\.uri) + (uri.isRoot ? [] : index.siblings(startingLike: uri))
        let own = try nearby.filter { AlbumHome(of: $0) == self }.compactMap(index.folder).filter { !$0.isCueSheet }
        let all = try own + own.flatMap { try index.cueSheets(in: $0.uri) }
        return all.count == 1 ? all : all.sorted { $0.uri.bytes.withPaddedNumbers < $1.uri.bytes.withPaddedNumbers }
    }
}
