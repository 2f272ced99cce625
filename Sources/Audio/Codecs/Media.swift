import Model
import Platform

/// The way into audio files. Every call may block, and any thread may make it.
public enum Media {
    private static let codecs: [any Codec] = [MPEGCodec(), FLACCodec()]
    private static let codecsBySuffix: [Bytes: any Codec] = codecs.reversed().reduce(into: [:]) { table, codec in
        for suffix in codec.description.suffixes { table[suffix] = codec }
    }

    public static let decoders: [DecoderDescription] = codecs.map(\.description)
    public static let urlSchemes: [Bytes] = []

    /// For a suffix in lower case.
    public static func isAudio(suffix: Bytes) -> Bool { codecsBySuffix[suffix] != nil }

    public static func metadata(at path: Bytes) throws -> SongMetadata {
        let file = try AudioFile(path: path)
        return try codec(for: file).metadata(of: file)
    }

    /// The free-form items: Vorbis comments, ID3 `TXXX` frames and APE items. Values may hold any byte.
    public static func comments(at path: Bytes) throws -> [(key: Bytes, value: Bytes)] {
        let file = try AudioFile(path: path)
        return try codec(for: file).comments(of: file)
    }

    /// The front cover, or else the first picture.
    public static func picture(at path: Bytes) throws -> Picture? {
        let file = try AudioFile(path: path)
        return try codec(for: file).picture(of: file)
    }

    /// `isCancelled` is asked before the file is opened; reading a local file never waits for anyone.
    public static func openDecoder(at location: Bytes, isCancelled: @escaping @Sendable () -> Bool) throws
        -> any Decoder
    {
        if isCancelled() { throw MediaError.cancelled }
        if let scheme = location.urlScheme { throw MediaError.unsupported("\(scheme):// addresses") }
        let file = try AudioFile(path: location)
        return try codec(for: file).decoder(of: file)
    }

    /// The content counts for more than the name, since files get misnamed.
    static func codec(for file: AudioFile) throws -> any Codec {
        guard file.source.size > 0 else { throw MediaError.damaged("it is empty") }
        let signature = try file.source.read(at: file.contentStart, count: 16)
        guard let codec = codecs.first(where: { $0.recognises(signature) }) ?? codecsBySuffix[file.name.fileSuffix]
        else { throw MediaError.unsupported("this kind of file") }
        return codec
    }
}
