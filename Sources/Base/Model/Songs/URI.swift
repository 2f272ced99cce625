import Platform

/// The name by which clients know a song, a folder or a playlist. It is one of:
///
/// - a path in the library, such as `Björk/Post/01.flac`;
/// - an absolute path, for a file outside the library;
/// - the URL of a stream, which may hold a password.
///
/// In a message it appears without that password. Only `bytes` has it.
public struct URI: SlashPath {
    public let bytes: Bytes

    @inlinable public init(_ bytes: Bytes) { self.bytes = bytes }

    /// The library's top folder.
    @inlinable public static var root: URI { URI(Bytes()) }

    @inlinable public var isRoot: Bool { bytes.isEmpty }

    /// This path in the library if it is one of `uris`, or else the deepest of them that it lies in.
    public func nearest(among uris: Set<URI>) -> URI? {
        guard !uris.isEmpty else { return nil }
        return sequence(first: self) { $0.parent == $0 ? nil : $0.parent }.first(where: uris.contains)
    }

    /// The scheme of a URL, in lower case.
    public var urlScheme: Bytes? { bytes.urlScheme }
    public var isRemote: Bool { urlScheme != nil }

    /// The form that others may see.
    public var shown: Bytes { bytes.withoutCredentials }
    public var description: String { shown.text }
}
