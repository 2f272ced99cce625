import HTTP
import Platform
import Streaming

/// Sends a song over HTTP, for the web player and for Subsonic apps alike.
extension SongStream {
    /// `respond` adds the door's own headers and passes the response to `writer`.
    @Loop public func send(
        for request: Request, isDownload: Bool = false, to writer: ResponseWriter, respond: (Response) -> Void
    ) async throws {
        // The last header keeps a reverse proxy from fetching whole songs for a phone that does not read.
        var headers = ["Content-Type": mediaType, "Cache-Control": "private", "X-Accel-Buffering": "no"]
        if isDownload { headers["Content-Disposition"] = "attachment; filename*=UTF-8''\(fileName.percentEncoded)" }
        let tag: Bytes = "\"\(UInt(bitPattern: version))\""
        switch content {
        case .file(let file, let size):
            let part = request.part(ofSize: size, tag: tag)
            respond(Response(part, headers: headers, body: .file(file, part: part.bytes)))
        case .transcode(let transcode):
            let part = transcode.length.map { request.part(ofSize: $0, tag: tag) }
            if let part { transcode.part = part.bytes }
            // The response waits for the first piece, so that a song that cannot be decoded gets an error.
            let hasBody = request.method != "HEAD" && !transcode.part.isEmpty
            var piece = hasBody ? try await transcode.nextPiece() : nil
            respond(Self.responseInPieces(part, headers: headers))
            while let ready = piece {
                guard await writer.write(ready) else { throw CancellationError() }
                piece = try await transcode.nextPiece()
            }
        }
    }

    /// Without a part, the length is not known.
    private static func responseInPieces(_ part: RequestedPart?, headers: [String: Bytes]) -> Response {
        if let part { return Response(part, headers: headers, body: .pieces(length: part.bytes.count)) }
        var response = Response(.ok, headers: headers, body: .pieces(length: nil))
        response.headers["Accept-Ranges"] = "none"
        return response
    }
}
