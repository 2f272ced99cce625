import Artwork
import Catalog
import HTTP
import Model
import Platform
import Services
import SongDelivery
import Streaming
import Text

/// What is read from the music's own files: sound, covers and lyrics.
enum MediaMethods {
    /// A cover that is asked for in more pixels than this comes as it is.
    private static let largestScaledEdge: Int = 4096
    /// How many songs of one artist and title are looked at for lyrics.
    private static let lyricsCandidates: Int = 5

    static let all: [Method] = [
        Method("stream", .media) { try await send($0, as: streamRequest($0.parameters), isDownload: false) },
        Method("download", .media) { try await send($0, as: StreamRequest(), isDownload: true) },
        Method("getCoverArt", .media, sendCover),
        Method("getLyrics", .query, showLyricsByName),
        Method("getLyricsBySongId", .query, showLyrics),
    ]

    // MARK: Sound

    private static func streamRequest(_ parameters: Parameters) throws -> StreamRequest {
        var request = StreamRequest()
        let format = parameters.text("format")?.lowercasedASCII
        guard format != "raw" else { return request }
        request.format = format
        request.bitrateLimit = try parameters.integer("maxBitRate").flatMap { $0 > 0 ? $0 : nil }
        request.offset = .seconds(max(0, try parameters.number("timeOffset") ?? 0))
        request.needsLength = try parameters.flag("estimateContentLength") ?? false
        return request
    }

    @Loop private static func send(_ call: Call, as request: StreamRequest, isDownload: Bool) async throws {
        let song = try call.parameters.id("id", as: \.song)
        try await call.use(SongStreamer.self).open(song, as: request, breakOff: call.reply.writer.abort) { stream in
            try await stream.send(
                for: call.request, isDownload: isDownload, to: call.reply.writer, respond: call.reply.respond)
        }
    }

    // MARK: Covers

    /// Anything but a song has the cover of its first song.
    @Loop private static func sendCover(_ call: Call) async throws {
        let edge = try call.parameters.integer("size").flatMap { (1...largestScaledEdge).contains($0) ? $0 : nil }
        let first: SongID? =
            switch try call.parameters.id("id", as: \.self) {
            case .item(let item): try await call.read { try $0.songs(of: item).first }
            case .playlist(let id): try await call.use(PlaylistReader.self).card(of: id).songs.first
            case .queued: nil
            }
        guard let uri = try first.map(call.use(ShelfReader.self).song)?.uri,
            let picture = try await call.use(FileReader.self).thumbnail(of: uri, edge: edge)?.picture
        else { throw Refusal(.notFound, "It has no cover") }
        var response = Response(.ok, headers: ["Cache-Control": "private, max-age=600"], body: .whole(picture.data))
        response.headers["Content-Type"] = picture.mimeType
        call.reply.respond(response)
    }

    // MARK: Lyrics

    @Loop private static func showLyrics(_ call: Call) async throws {
        let song = try call.use(ShelfReader.self).song(call.parameters.id("id", as: \.song))
        let lyrics = try await call.use(FileReader.self).lyrics(of: song.uri)
        let document = call.reply.open("lyricsList")
        document.list("structuredLyrics", lyrics.isEmpty ? [] : [lyrics]) { lyrics in
            document.text("displayArtist", song.tags[.artist])
            document.text("displayTitle", song.tags[.title])
            // The code for a language that is not known.
            document.text("lang", "und")
            document.flag("synced", lyrics.isTimed)
            document.list("line", lyrics.lines) { line in
                document.long("start", line.start?.milliseconds)
                document.content(line.text)
            }
        }
    }

    @Loop private static func showLyricsByName(_ call: Call) async throws {
        let document = call.reply.open("lyrics")
        for song in try await songs(namedIn: call) {
            let lyrics = try await call.use(FileReader.self).lyrics(of: song.uri)
            guard !lyrics.isEmpty else { continue }
            document.text("artist", song.tags[.artist])
            document.text("title", song.tags[.title])
            return document.content(lyrics.lines.map(\.text).joined(by: "\n"))
        }
        document.content("")
    }

    /// An app sends the artist as it was shown, which may be several.
    @Loop private static func songs(namedIn call: Call) async throws -> [Song] {
        guard let title = call.parameters.text("title") else { return [] }
        let artist = call.parameters.text("artist").map(Folding.forgiving.apply)
        let query = SongQuery(filter: .tag(.title, try TextPattern(.equals, title, folding: .forgiving)))
        return try await call.read { shelves in
            let cards = try shelves.cards(ofSongs: shelves.songs(matching: query)).compactMap(\.self).filter { card in
                artist.map { asked in card.artists.contains { asked.includes(Folding.forgiving.apply(to: $0.name)) } }
                    ?? true
            }
            return cards.prefix(lyricsCandidates).map(\.song)
        }
    }
}
