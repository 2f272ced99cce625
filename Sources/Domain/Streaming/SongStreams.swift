import Model
import Platform
import Sound
import Sources

/// A song that is ready to be sent to a device.
public struct SongStream: Sendable {
    /// Where its bytes come from.
    public enum Content: Sendable {
        case file(Descriptor, size: Int)
        case transcode(Transcode)
    }

    public let content: Content
    public let mediaType: Bytes
    /// A name to save it under.
    public let fileName: Bytes
    /// It changes whenever the bytes may.
    public let version: Int
}

/// Opens songs for devices, from their offline copies where they have any, and bounds how many are transcoded at once.
@Loop public final class SongStreams {
    private static let transcodeLimit: Int = 16
    /// When there is no room, a transcode whose device has read nothing for this long gives up its place.
    private static let timeUntilStalled: TimeSpan = .seconds(3)
    private static let timeToWaitForRoom: TimeSpan = .seconds(25)
    private static let timeBetweenLooks: TimeSpan = .milliseconds(50)

    private let sources: SourceMap
    /// The speakers go before these threads. There are spare ones for those that hang on a disk.
    private let workers: WorkerPool = WorkerPool(name: "transcode", limit: 4 * transcodeLimit, priority: .low)
    private var places: [Transcode.Place] = []

    public init(sources: SourceMap) { self.sources = sources }

    /// Lends the stream to `send`. If its place is needed for another, `breakOff` must make `send` return.
    public func open(
        _ song: Song, as request: StreamRequest, breakOff: @escaping @Loop () -> Void,
        send: (SongStream) async throws -> Void
    ) async throws {
        let original = OriginalForm(of: song)
        let asked = request.transcoding(of: original)
        guard let transcoding = asked ?? original.transcoding else {
            return try await send(openFile(of: song, mediaType: original.mediaType))
        }

        let place = try await takePlace(breakOff: breakOff)
        defer { places.removeAll { $0 === place } }
        let hasFixedLength = request.needsLength || asked == nil
        let (transcoder, stamp) = try await sources.readAudio(of: song) { location in
            let transcoder = try Transcoder(
                song, at: location, from: request.offset, level: request.level, to: transcoding,
                hasFixedLength: hasFixedLength)
            return (transcoder, try Files.status(Self.path(at: location)).stamp)
        }
        var version = StableHash(of: "\(Product.version) \(song.range.start.microseconds) \(transcoder.length ?? 0)")
        version.add(stamp)
        try await send(
            SongStream(
                content: .transcode(Transcode(transcoder, in: place, on: workers)),
                mediaType: OriginalForm.mediaType(forSuffix: transcoding.suffix),
                fileName: "\(song.uri.fileName.withoutSuffix).\(transcoding.suffix)", version: version.value))
    }

    private func openFile(of song: Song, mediaType: Bytes) async throws -> SongStream {
        try await sources.readAudio(of: song) { location in
            let (file, size) = try Files.openRegular(Self.path(at: location))
            return SongStream(
                content: .file(file, size: size), mediaType: mediaType, fileName: song.fileURI.fileName,
                version: try file.status().stamp)
        }
    }

    private nonisolated static func path(at location: AudioLocation) throws -> FilePath {
        guard case .file(let path) = location else { throw Failure.noSuchSong }
        return path
    }

    private func takePlace(breakOff: @escaping @Loop () -> Void) async throws -> Transcode.Place {
        let deadline = Instant.now + Self.timeToWaitForRoom
        while places.count >= Self.transcodeLimit {
            let now = Instant.now
            let idlest = places.min { $0.idleSince ?? now < $1.idleSince ?? now }
            if let idlest, let since = idlest.idleSince, now - since >= Self.timeUntilStalled {
                places.removeAll { $0 === idlest }
                idlest.breakOff()
                continue
            }
            guard now < deadline else {
                throw Failure(.system, "The server is transcoding \(Self.transcodeLimit) songs already; try again")
            }
            await Loop.sleep(for: Self.timeBetweenLooks)
            try Task.checkCancellation()
        }
        let place = Transcode.Place(breakOff: breakOff)
        places.append(place)
        return place
    }
}
