import Artwork
import HTTP
import Model
import Platform
import Services
import SongDelivery
import Streaming

/// The routes that read the music's own files: `/api/cover` and `/api/stream`.
@Loop struct MediaRoutes {
    /// The sizes in which covers are served, in pixels. A request is rounded up to one of them.
    private static let thumbnailEdges: [Int] = [128, 384, 1024]
    private static let defaultThumbnailEdge: Int = 384
    /// In kbit/s.
    private static let transcodeBitrate: Int = 320
    private static let levels: ClosedRange<Double> = 0...1
    /// In seconds.
    private static let offsets: ClosedRange<Double> = 0...1e9

    let request: Request
    let caller: Caller
    let writer: ResponseWriter

    func sendCover() async {
        writer.respond(await Response.orRefusal(cover).withSecurityHeaders)
    }

    func sendSong() async {
        var hasResponded = false
        do {
            let streamer = try caller.use(SongStreamer.self, for: "streams")
            guard let uri = request.arguments["uri"] else { throw Failure(.argument, "Expected ?uri=SONG") }
            let song = try caller.use(ShelfReader.self, for: "streams").songID(at: URI(uri))
            try await streamer.open(song, as: streamRequest(), breakOff: writer.abort) { stream in
                try await stream.send(for: request, to: writer) { response in
                    hasResponded = true
                    writer.respond(response.withSecurityHeaders)
                }
            }
            writer.finish()
        } catch {
            if hasResponded { writer.abort() } else { writer.respond(Response(refusing: error).withSecurityHeaders) }
        }
    }

    private func cover() async throws -> Response {
        let files = try caller.use(FileReader.self, for: "covers")
        let sizeText = request.arguments["size"] ?? "\(Self.defaultThumbnailEdge)"
        guard let uri = request.arguments["uri"], let size = sizeText.integer, size > 0 else {
            throw Failure(.argument, "Expected ?uri=SONG and an optional &size=PIXELS")
        }
        let edge = Self.thumbnailEdges.first { $0 >= size } ?? Self.thumbnailEdges.max()
        let caching: [String: Bytes] = ["Cache-Control": "private, max-age=600"]
        guard let picture = try await files.thumbnail(of: URI(uri), edge: edge)?.picture else {
            // Not 404, which would fill the browser's console on a page of albums without covers.
            return Response(.noContent, headers: caching)
        }
        var response = Response(.ok, headers: caching, body: .whole(picture.data))
        response.headers["Content-Type"] = picture.mimeType
        return response
    }

    private func streamRequest() throws -> StreamRequest {
        var wanted = StreamRequest()
        // Safari plays nothing that it cannot ask for in parts.
        wanted.needsLength = true
        wanted.offset = .seconds(try number("start", in: Self.offsets) ?? 0)
        wanted.level = try number("level", in: Self.levels) ?? 1
        wanted.format = request.arguments["format"]
        guard wanted.format == nil || wanted.format == "mp3" else {
            throw Failure(.argument, "The format can only be mp3")
        }
        wanted.usualMP3Bitrate = Self.transcodeBitrate
        return wanted
    }

    private func number(_ name: Bytes, in range: ClosedRange<Double>) throws -> Double? {
        guard let text = request.arguments[name] else { return nil }
        guard let number = text.number, range.contains(number) else {
            throw Failure(.argument, "\(name) is a number from \(Int(range.lowerBound)) to \(Int(range.upperBound))")
        }
        return number
    }
}
