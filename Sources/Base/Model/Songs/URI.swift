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

    /// The scheme of a URL, in lower case.
    public var urlScheme: Bytes? { bytes.urlScheme }
    public var isRemote: Bool { urlScheme != nil }

    /// The form that others may see.
    public var shown: Bytes { bytes.withoutCredentials }
    public var description: String { shown.text }
}
