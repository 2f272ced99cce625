import Artwork
import Catalog
import Codecs
import Measuring
import Model
import Platform
import Sources

/// What a folder holds on disk.
public struct FileListing: Sendable {
    /// The sources that appear in it as folders.
    public let mounts: [URI]
    public let entries: [FolderEntry]
}

/// One of the libraries that decode audio, and the files that it is used for.
public struct SupportedFormats: Sendable {
    public let decoder: Bytes
    public let suffixes: [Bytes]
    public let mimeTypes: [Bytes]
}

/// Reading the music's own files. A folder that hangs stalls only the requests that touch it.
public struct FileReader: Service {
    public nonisolated static let permission: Permissions = .read

    private let caller: Caller
    private var sources: SourceMap { caller.backend.sources }

    public init(_ grant: Grant) { caller = grant.caller }

    public var supportedFormats: [SupportedFormats] {
        AudioReader.decoders.map { SupportedFormats(decoder: $0.name, suffixes: $0.suffixes, mimeTypes: $0.mimeTypes) }
    }

    /// The kinds of URL that this caller can play.
    public var urlSchemes: [Bytes] { (caller.mayNameFiles ? ["file"] : []) + AudioReader.urlSchemes }

    public func listFiles(in uri: URI) async throws -> FileListing {
        switch try caller.location(of: uri) {
        case .library(let folder): try await listFiles(inLibraryFolder: folder)
        case .file(let path): FileListing(mounts: [], entries: try await WorkerPool.files.run { try Files.list(path) })
        case .remote: throw Failure(.argument, "Unsupported URI scheme")
        }
    }

    /// The free-form items among a song's tags. Values may hold any byte.
    public func comments(of uri: URI) async throws -> [(key: Bytes, value: Bytes)] {
        try await withAudio(of: uri) { location, _ in try AudioReader.comments(at: location) }
    }

    /// The Chromaprint fingerprint of a song's start.
    public func fingerprint(of uri: URI) async throws -> Bytes {
        try await withAudio(of: uri) { location, song in try AudioReader.fingerprint(at: location, range: song.range) }
    }

    /// The gain that the server's own player would go by, and the measurement if that is where it comes from.
    public func replayGain(of uri: URI) async throws -> (gain: ReplayGain, measurement: Measurement?) {
        try await withAudio(of: uri) { [loudness = caller.backend.loudness] location, song in
            guard case .file = location else { return (song.givenGain, nil) }
            let decoder = try AudioReader.openDecoder(at: location, lasting: song.duration) { false }
            if let chosen = decoder.loudness.chosenGain(given: song.givenGain) { return (chosen, nil) }
            let measurement = try loudness?.measurement(of: song)
            return (measurement?.gain ?? decoder.loudness.gain, measurement)
        }
    }

    /// Nil without `replaygain_analysis`.
    public var measuringProgress: MeasuringProgress? { caller.backend.loudness?.progress }

    /// A file beside the song counts for more than its tags. A stream has none.
    public func lyrics(of uri: URI) async throws -> Lyrics {
        let song = try await song(at: uri)
        guard !song.isRemote else { return Lyrics() }
        if let beside = try await sources.lyrics(beside: song) { return beside.limited(to: song.range) }
        return try await withAudio(of: uri) { location, _ in
            guard case .file(let path) = location else { return Lyrics() }
            return try AudioReader.lyrics(inFileAt: path).limited(to: song.range)
        }
    }

    /// A stream has none.
    public func chapters(of uri: URI) async throws -> [Chapter] {
        try await withAudio(of: uri) { location, song in
            guard case .file(let path) = location else { return [] }
            return try AudioReader.chapters(inFileAt: path).compactMap { $0.limited(to: song.range) }
        }
    }

    public func embeddedCover(of uri: URI) async throws -> Cover { Cover(embeddedIn: try await song(at: uri)) }

    /// The cover of a song, or of a folder whose URI ends in a slash.
    public func cover(of uri: URI) async throws -> Cover? {
        switch try caller.location(of: uri) {
        case .library(let uri): try await caller.backend.covers.find(for: uri)
        case .file(let path): try await caller.backend.covers.find(beside: path)
        case .remote: nil
        }
    }

    /// Nil if there proves to be no picture.
    public func piece(of cover: Cover, at offset: Int, count: Int) async throws -> PicturePiece? {
        try await reportingMissingFile { try await caller.backend.covers.piece(of: cover, at: offset, count: count) }
    }

    /// A song's cover from the cache, at most `edge` pixels wide and high. Without an edge it keeps its size.
    public func thumbnail(of uri: URI, edge: Int?) async throws -> Thumbnails.Thumbnail? {
        try await caller.backend.thumbnails.thumbnail(for: uri, edge: edge)
    }

    /// Any disk can be mounted as a named source, so those show only their music.
    private func listFiles(inLibraryFolder folder: URI) async throws -> FileListing {
        let mounts = folder.isRoot ? sources.all.map(\.name).filter { !$0.isRoot } : []
        if folder.isRoot && sources.root == nil { return FileListing(mounts: mounts, entries: []) }

        let namedSource = sources.source(of: folder).flatMap { $0.name.isRoot ? nil : $0 }
        let namesBelowSource = namedSource.flatMap { folder.relative(to: $0.name) }?.pieces(between: "/") ?? []
        let isHidden = namesBelowSource.contains { FileNames.isHidden($0, isInNamedSource: true) }
        guard !isHidden else { throw Failure.noSuchDirectory }

        let entries = try await sources.read(in: folder) { [sources] in
            try Files.list(sources.path(of: folder)).filter { entry in
                let isCoveredByMount = mounts.contains(URI(entry.name))
                return !isCoveredByMount && (namedSource == nil || FileNames.isShownToClients(entry))
            }
        }
        return FileListing(mounts: mounts, entries: entries)
    }

    /// Runs `read` on a thread that may block.
    private func withAudio<Result: Sendable>(
        of uri: URI, _ read: @escaping @Sendable (AudioLocation, Song) throws -> Result
    ) async throws -> Result {
        let song = try await song(at: uri)
        return try await reportingMissingFile { try await sources.readAudio(of: song) { try read($0, song) } }
    }

    private func song(at uri: URI) async throws -> Song {
        let reference = try await caller.song(at: uri)
        return try caller.backend.catalog.lookUp { try $0.song(reference) }
    }

    private func reportingMissingFile<Result>(_ read: () async throws -> Result) async throws -> Result {
        do { return try await read() } catch let error as SystemError where error.isMissingFile {
            throw Failure.noSuchSong
        }
    }
}
