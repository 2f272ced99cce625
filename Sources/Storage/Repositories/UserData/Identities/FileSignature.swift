/// What recognises a file as a song that was seen before.
public struct FileSignature: Equatable, Sendable {
    /// A hash that stays the same when only the tags change.
    public let audioHash: Int
    public let tagsHash: Int
    /// The file's `FileStatus.stamp`.
    public let stamp: Int
    public let inode: Int
    /// The file's `FileStatus.created`, or zero if that is not known.
    public let created: Int

    /// The signature of a song that is known by its URI alone so far.
    public static let unknown: FileSignature = FileSignature(audioHash: 0, tagsHash: 0, stamp: 0, inode: 0)

    public init(audioHash: Int, tagsHash: Int, stamp: Int, inode: Int, created: Int = 0) {
        self.audioHash = audioHash
        self.tagsHash = tagsHash
        self.stamp = stamp
        self.inode = inode
        self.created = created
    }

    /// Whether both are of one file, whatever its name and its tags. A deleted file's inode is soon given to a new one.
    public func isOfSameFile(as other: FileSignature) -> Bool {
        inode == other.inode && (created == other.created || created == 0 || other.created == 0)
    }
}
