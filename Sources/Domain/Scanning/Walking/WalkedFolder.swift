import Model
import Platform

/// A folder that a scan has reached, with what it inherits from those above it.
struct WalkedFolder: Sendable {
    let source: Source
    let uri: URI
    let status: FileStatus
    /// The patterns of the `.mpdignore` files above it.
    var ignorePatterns: [Bytes] = []
    /// The folders above it. A link back to one of these would make the walk endless.
    var ancestors: [FileStatus] = []
    /// How many symbolic links the way here has.
    var linkCount: Int = 0
    /// Whether it can be away while the folder above it is there: it is a mount point, or a link out of the source.
    var beginsDisk: Bool = false

    var path: FilePath { source.path(of: uri) }
    /// How many levels below its source's root it lies.
    var depth: Int { ancestors.count }
    var isRootOfSource: Bool { ancestors.isEmpty }
}
