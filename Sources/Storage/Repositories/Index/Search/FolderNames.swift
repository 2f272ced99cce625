import Model
import Platform
import Text

/// The names of one folder's media files, whether or not they are imported.
/// Making one takes time, so scans do it before they take the write lock.
public struct FolderNames: Sendable {
    /// A row of `source_paths_fts`.
    struct SearchRow {
        /// The words of the folders above.
        let path: Bytes
        /// The words of the file's or folder's own name.
        let name: Bytes
    }

    let uri: URI
    let names: [Bytes]
    /// The folder's own row, and then one for each name.
    let searchRows: [SearchRow]

    public init(uri: URI, names: [Bytes]) {
        self.uri = uri
        self.names = Array(names.prefix(PathRepository.rowsPerFolder - 1))
        let folderRow = SearchRow(path: Self.tokens(of: uri.parent.bytes), name: Self.tokens(of: uri.fileName))
        let pathOfFiles = folderRow.path + folderRow.name
        let fileRows = self.names.map { name in
            SearchRow(path: pathOfFiles, name: Self.tokens(of: name.withoutSuffix) + name.fileSuffix)
        }
        searchRows = [folderRow] + fileRows
    }

    /// A stored hash of the names, which is the same in whatever order they come.
    public static func digest(of names: some Sequence<Bytes>) -> Int {
        names.reduce(0) { $0 &+ StableHash(of: $1).value }
    }

    private static func tokens(of path: Bytes) -> Bytes {
        SearchText.tokens(of: Word.split(path.replacing("/", with: " ")))
    }
}
