/// A path in this machine's file system.
public struct FilePath: SlashPath {
    public let bytes: Bytes

    @inlinable public init(_ bytes: Bytes) { self.bytes = bytes }

    public var description: String { bytes.text }

    /// The path of a file beside this one, whose name has `ending` added.
    public static func + (path: FilePath, ending: Bytes) -> FilePath { FilePath(path.bytes + ending) }

    public func withCString<Result, Failure>(_ body: (UnsafePointer<CChar>) throws(Failure) -> Result) throws(Failure)
        -> Result
    {
        try bytes.withCString(body)
    }
}
