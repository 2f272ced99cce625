import Platform

/// The entries of a folder that belong in the library.
struct FolderListing: Sendable {
    static let digestWithoutFiles: Int = 0

    /// The names of all audio and playlist files, whether or not they are imported.
    var mediaNames: [Bytes] = []
    /// The audio files that are imported.
    var audio: [FolderEntry] = []
    /// The playlists and cue sheets that are imported.
    var playlists: [FolderEntry] = []
    /// The imported files that could not be examined.
    var unreadableNames: Set<Bytes> = []
    /// The names that may be folders. They have not been touched, since each may be a mount that hangs.
    var otherNames: [Bytes] = []
    /// The patterns of the `.mpdignore` files in the folder and above it.
    var ignorePatterns: [Bytes] = []

    /// A stored hash that changes when any imported file does, and is the same in whatever order they are listed.
    var digest: Int {
        Self.digestWithoutFiles &+ Self.digest(of: audio) &+ Self.digest(of: playlists)
    }

    private static func digest(of files: [FolderEntry]) -> Int {
        files.reduce(0) { sum, entry in
            var hash = StableHash(of: entry.name)
            hash.add(entry.status.stamp)
            return sum &+ hash.value
        }
    }
}
