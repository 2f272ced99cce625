import Model
import Platform
import SQLite

/// The names of one folder's media files, whether or not they are imported.
/// Making one takes time, so scans do it before they take the write lock.
public struct FolderNames: Sendable {
    public let uri: URI
    let names: [Bytes]
    /// Its row of `source_paths_fts`.
    let words: SQLText

    public init(uri: URI, names: [Bytes]) {
        self.uri = uri
        self.names = names
        var tokens = Tokens()
        tokens.add(path: uri)
        for name in names { tokens.add(fileName: name) }
        words = SQLText(tokens.text)
    }

    /// A stored hash of the names, which is the same in whatever order they come.
    public static func digest(of names: [Bytes]) -> Int {
        names.reduce(0) { $0 &+ StableHash(of: $1).value }
    }
}

extension Tokens {
    public mutating func add(path: URI) { add(path.bytes.replacing("/", with: " ")) }

    /// The suffix is a word of its own.
    public mutating func add(fileName: Bytes) {
        var name = fileName
        if let dot = name.array.lastIndex(of: UInt8(ascii: ".")) { name[dot] = UInt8(ascii: " ") }
        add(name)
    }
}
