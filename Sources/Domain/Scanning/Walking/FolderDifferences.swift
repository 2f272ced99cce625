import Model

/// How a source's folders on disk differ from the index.
struct FolderDifferences: Sendable {
    /// The folders whose files must be looked at, in the order of their URIs.
    var changed: [ListedFolder] = []
    /// The folders in which only their own modification time differs, with that time.
    var touched: [Folder] = []
    /// The folders of the index that are no longer on disk.
    var vanished: [URI] = []
    /// The disks inside the source that are away.
    var absentDisks: Set<URI> = []
    /// The modification time of every folder that was listed or passed through, in seconds since 1970.
    var times: [URI: Int] = [:]
}

/// A folder that the first pass has listed.
struct ListedFolder: Sendable {
    let folder: WalkedFolder
    /// How many of its audio files are imported.
    let fileCount: Int
    /// The `FolderNames.digest` of its media files.
    let namesDigest: Int
}
