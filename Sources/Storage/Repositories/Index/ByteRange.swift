import Model
import Platform
import Text

/// Two bounds in byte order, with which one scan of an index finds all that lies below a folder.
struct ByteRange {
    let lower: Bytes
    let upper: Bytes

    /// All URIs below the folder sort strictly between these bounds.
    init(urisBelow folder: URI) {
        if folder.isRoot {
            lower = Bytes([0])
            upper = Self.highestBytes(count: 256)
        } else {
            lower = folder.bytes + "/"
            // In ASCII, the digit zero comes right after the slash.
            upper = folder.bytes + "0"
        }
    }

    /// The folder's own sort key is the lower bound, and those of the folders below it sort before the upper one.
    init(sortKeysWithin folder: URI) {
        lower = Collation.key(forPath: folder.bytes)
        upper = lower + Self.highestBytes(count: 8)
    }

    private static func highestBytes(count: Int) -> Bytes { Bytes([UInt8](repeating: .max, count: count)) }
}
