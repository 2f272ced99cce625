import Model
import Platform
import Text

/// All that decides which songs and tags a scan makes of a file. If any of it changes, every file is read again.
enum ReadingMethod {
    /// Raise it with each change to the readers of audio and cue sheets that songs already indexed should get too.
    private static let revision: Int = 3

    static func hash(keeping tags: TagSet) -> Int {
        var hash = StableHash(of: TextEncoding.legacy.identifier)
        hash.add(revision)
        hash.add(Int(truncatingIfNeeded: tags.rawValue))
        return hash.value
    }
}
