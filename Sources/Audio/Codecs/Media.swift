import Model
import Platform

/// The way into audio files. Every call may block, and any thread may make it.
public enum Media {
    public static let decoders: [DecoderDescription] = []
    public static let urlSchemes: [Bytes] = []

    /// For a suffix in lower case.
    public static func isAudio(suffix: Bytes) -> Bool { decoders.contains { $0.suffixes.contains(suffix) } }

    public static func metadata(at path: Bytes) throws -> SongMetadata { throw unsupported }
    public static func comments(at path: Bytes) throws -> [(key: Bytes, value: Bytes)] { throw unsupported }
    public static func picture(at path: Bytes) throws -> Picture? { throw unsupported }

    public static func openDecoder(at location: Bytes, isCancelled: @escaping @Sendable () -> Bool) throws
        -> any Decoder
    {
        throw unsupported
    }

    private static let unsupported: Failure = Failure(.unknown, "no decoder knows this format")
}
