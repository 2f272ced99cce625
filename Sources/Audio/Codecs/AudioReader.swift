import FFmpeg
import Model
import Platform
import Text

/// The way into audio files and streams. Every call may block, and any thread may make it.
public enum AudioReader {
    /// An address or path, once it is open.
    private enum Opened {
        /// A local file, or a remote one that can be read in any order.
        /// The tags are those of the playlist's entry that led to it, if one did.
        case file(AudioFile, any Codec, listedTags: Tags)
        /// What can only be read from front to back, with the address that led to it.
        case stream(RemoteStream, URI)
    }

    /// Where two claim a file or a suffix, the earlier wins.
    private static let codecs: [any Codec] = [MPEGCodec(), FLACCodec()] + OggCodec.all + [FFmpegCodec()]
    private static let codecsBySuffix: [Bytes: any Codec] = Dictionary(
        codecs.flatMap { codec in codec.description.suffixes.map { ($0, codec) } },
        uniquingKeysWith: { earlier, _ in earlier })
    /// How many bytes a codec gets to recognise a file by.
    private static let signatureLength: Int = 16

    public static let decoders: [DecoderDescription] = codecs.map(\.description)
    public static let urlSchemes: [Bytes] = NetworkAccess.schemes
    /// The suffixes of music that no decoder here plays: notes and chip tunes, disc images, and protected or rare audio.
    public static let unplayableSuffixes: Set<Bytes> = [
        "aa", "aax", "aaxc", "ay", "dst", "gbs", "gym", "hes", "iso", "it", "kar", "kss", "la", "m4p", "mid", "midi",
        "mod",
        "mptm", "mtm", "nsf", "nsfe", "ofr", "ofs", "pac", "psf", "rmi", "s3m", "sap", "sid", "spc", "umx", "vgm",
        "vgz", "xm",
    ]
    /// How long a question about something remote may take.
    static let requestTimeLimit: TimeSpan = .seconds(30)

    /// Whether files with this suffix, in lower case, are audio.
    public static func isAudio(suffix: Bytes) -> Bool { codecsBySuffix[suffix] != nil }

    public static func metadata(at location: AudioLocation) throws -> SongMetadata {
        try open(location) { opened in
            switch opened {
            case .file(let file, let codec, _):
                defer { file.source.text.reportLegacyText(in: file.name) }
                return try codec.metadata(of: file)
            case .stream(let stream, _): return try stream.metadata()
            }
        }
    }

    /// The free-form items, such as Vorbis comments, ID3 `TXXX` frames and APE items. Values may hold any byte.
    public static func comments(at location: AudioLocation) throws -> [(key: Bytes, value: Bytes)] {
        let comments = try open(location) { opened in
            switch opened {
            case .file(let file, let codec, _): try codec.comments(of: file)
            case .stream(let stream, _): try stream.comments()
            }
        }
        return comments.map { ($0.key, $0.value) }
    }

    /// The lyrics in a file's tags. Timed ones are preferred.
    public static func lyrics(inFileAt path: FilePath) throws -> Lyrics {
        let file = try AudioFile(path: path)
        let codec = try codec(for: file)
        let texts = try codec.comments(of: file).filter(\.holdsLyrics).prefix(TagLimits.tagsPerEnd)
        let found = try (codec.framedLyrics(of: file) + texts.map { try Lyrics(text: $0.value) }).filter { !$0.isEmpty }
        return found.first(where: \.isTimed) ?? found.first ?? Lyrics()
    }

    /// In the order of their starts. FFmpeg reads them for every format.
    public static func chapters(inFileAt path: FilePath) throws -> [Chapter] {
        let source = try ByteSource(path: path)
        return try Demuxer(InputCursor(source, range: 0..<source.size)).chapters.sorted { $0.start < $1.start }.map {
            chapter in
            let title = chapter.title.map { source.text.decode($0).printable(limit: Tags.valueLimit).trimmed }
            return Chapter(start: chapter.start, end: chapter.end, title: title?.isEmpty == true ? nil : title)
        }
    }

    /// The front cover, or else the first picture.
    public static func picture(at location: AudioLocation) throws -> Picture? {
        try open(location) { opened in
            switch opened {
            case .file(let file, let codec, _): try codec.picture(of: file)
            case .stream(let stream, _): try stream.picture()
            }
        }
    }

    /// The text of the cue sheet in an audio file: its `CUESHEET` comment, or else what FLAC's block of that name says.
    public static func cueSheet(inFileAt path: FilePath) throws -> Bytes? {
        let file = try AudioFile(path: path)
        let codec = try codec(for: file)
        if let text = try codec.metadata(of: file).cueSheet { return text }
        return codec is FLACCodec
            ? try FLACStream(in: file.source, at: file.contentStart).cueSheet(in: file.source) : nil
    }

    /// `isCancelled` is asked before anything is opened, and whenever the decoder waits for the network.
    /// `duration` is the length of the whole file, if that is known.
    public static func openDecoder(
        at location: AudioLocation, lasting duration: TimeSpan? = nil, isCancelled: @escaping @Sendable () -> Bool
    ) throws -> any Decoder {
        if isCancelled() { throw MediaError.cancelled }
        return try openDecoder(at: location, lasting: duration, over: NetworkAccess(isCancelled: isCancelled))
    }

    static func openDecoder(at location: AudioLocation, lasting duration: TimeSpan? = nil, over network: NetworkAccess)
        throws -> any Decoder
    {
        try open(location, over: network) { opened -> any Decoder in
            switch opened {
            case .file(var file, let codec, let listedTags):
                if !file.isRemote { file.knownDuration = duration }
                guard file.isRemote else { return try codec.decoder(of: file) }
                let tags = Tags(merging: [try codec.tags(of: file), listedTags])
                file.source.text.reportLegacyText(in: file.name)
                return RemoteFileDecoder(try codec.decoder(of: file), tags: tags)
            case .stream(let stream, let url): return try StreamDecoder(stream, at: url, over: network)
            }
        }
    }

    /// The codec for a file. The content counts for more than the name, since files get misnamed.
    static func codec(for file: AudioFile) throws -> any Codec {
        guard file.source.size > 0 else { throw MediaError.damaged("it is empty") }
        let signature = try file.source.read(at: file.contentStart, count: signatureLength)
        guard let codec = codecs.first(where: { $0.recognises(signature) }) ?? codecsBySuffix[file.name.fileSuffix]
        else { throw MediaError.unsupported("this kind of file") }
        return codec
    }

    /// Opens a location for `use`. If it is a playlist of streams, each is tried until `use` accepts one.
    private static func open<Result>(
        _ location: AudioLocation, over network: NetworkAccess? = nil, use: (Opened) throws -> Result
    ) throws -> Result {
        switch location {
        case .file(let path):
            let file = try AudioFile(path: path)
            return try use(.file(file, codec(for: file), listedTags: Tags()))
        case .stream(let url):
            let scheme = url.urlScheme ?? ""
            guard urlSchemes.contains(scheme) else { throw MediaError.unsupported("\(scheme):// addresses") }
            return try RemoteStream.open(url, over: network ?? NetworkAccess(timeLimit: requestTimeLimit)) { stream in
                guard let file = try stream.asFile() else { return try use(.stream(stream, url)) }
                // An address often has no suffix to go by.
                return try use(.file(file, (try? codec(for: file)) ?? FFmpegCodec(), listedTags: stream.listedTags))
            }
        }
    }
}
