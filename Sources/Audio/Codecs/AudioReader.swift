import FFmpeg
import Model
import Platform

/// The way into audio files and streams. Every call may block, and any thread may make it.
public enum AudioReader {
    private static let codecs: [any Codec] = [MPEGCodec(), FLACCodec()] + OggCodec.all + [FFmpegCodec()]
    private static let codecsBySuffix: [Bytes: any Codec] = codecs.reversed().reduce(into: [:]) { table, codec in
        for suffix in codec.description.suffixes { table[suffix] = codec }
    }

    public static let decoders: [DecoderDescription] = codecs.map(\.description)
    public static let urlSchemes: [Bytes] = Network.schemes
    /// How long a question about something remote may take.
    static let requestSeconds: Double = 30

    /// For a suffix in lower case.
    public static func isAudio(suffix: Bytes) -> Bool { codecsBySuffix[suffix] != nil }

    public static func metadata(at location: AudioLocation) throws -> SongMetadata {
        try inspect(location, file: { try $0.metadata(of: $1) }, stream: { stream, _ in try metadata(of: stream) })
    }

    private static func metadata(of stream: RemoteStream) throws -> SongMetadata {
        let demuxer = try stream.demuxer()
        return SongMetadata(
            tags: Tags(merging: [stream.icyTags, demuxer.tags]),
            duration: demuxer.duration.map { .milliseconds(Int(saturating: $0 * 1000)) }, format: demuxer.format)
    }

    /// The free-form items, such as Vorbis comments, ID3 `TXXX` frames and APE items. Values may hold any byte.
    public static func comments(at location: AudioLocation) throws -> [(key: Bytes, value: Bytes)] {
        try inspect(location, file: { try $0.comments(of: $1) }, stream: { stream, _ in try stream.demuxer().comments })
    }

    /// The front cover, or else the first picture.
    public static func picture(at location: AudioLocation) throws -> Picture? {
        try inspect(
            location, file: { try $0.picture(of: $1) },
            stream: { stream, _ in
                var choice = PictureChoice()
                try stream.demuxer().offerPictures(to: &choice)
                return choice.picture
            })
    }

    /// `isCancelled` is asked before anything is opened, and whenever the decoder waits for the network.
    public static func openDecoder(at location: AudioLocation, isCancelled: @escaping @Sendable () -> Bool) throws
        -> any Decoder
    {
        if isCancelled() { throw MediaError.cancelled }
        let network = Network(isCancelled: isCancelled)
        return try inspect(
            location, over: network, file: { try $0.decoder(of: $1) },
            stream: {
                try StreamDecoder($0, at: $1.bytes, over: network)
            })
    }

    /// The whole of a remote file, such as a playlist. One of more than `limit` bytes is refused.
    public static func fetch(_ url: URI, limit: Int) throws -> Bytes {
        let download = try Download(url.bytes, over: Network(isCancelled: deadline(in: requestSeconds)))
        if download.size == nil, !download.icyHeaders.isEmpty { throw Failure(.argument, "This is a live stream") }
        let content = download.size ?? 0 > limit ? nil : try download.read(count: min(limit, .max - 1) + 1)
        guard let content, content.count <= limit else {
            throw Failure(.argument, "The remote file is larger than \(limit) bytes")
        }
        return content
    }

    static func deadline(in seconds: Double) -> @Sendable () -> Bool {
        let end = Time.monotonic + seconds
        return { Time.monotonic > end }
    }

    private static func inspect<Result>(
        _ location: AudioLocation, over network: Network? = nil, file useFile: (any Codec, AudioFile) throws -> Result,
        stream useStream: (RemoteStream, URI) throws -> Result
    ) throws -> Result {
        let url: URI
        switch location {
        case .stream(let address):
            url = address
        case .file(let path):
            let file = try AudioFile(path: path)
            return try useFile(codec(for: file), file)
        }
        let scheme = url.urlScheme ?? ""
        guard urlSchemes.contains(scheme) else { throw MediaError.unsupported("\(scheme):// addresses") }
        return try RemoteStream.open(url.bytes, over: network ?? Network(isCancelled: deadline(in: requestSeconds))) {
            guard let file = try $0.asFile() else { return try useStream($0, url) }
            // An address often has no suffix to go by.
            return try useFile((try? codec(for: file)) ?? FFmpegCodec(), file)
        }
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
