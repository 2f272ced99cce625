import Catalog
import Model
import Platform
import Services

/// Nightjar's own commands for a client that plays songs itself, as the web player does.
enum DeviceCommands {
    /// What `reportstart` calls the client among those that Subsonic apps see playing.
    private static let appName: Bytes = "MPD client"
    private static let mostSimilarSongs: Int = 500

    static let all: [Command] = [
        .alone("songinfo", 1...1, using: ShelfReader.self, describeSong),
        .alone("songgain", 1...1, using: FileReader.self) { files, call in
            SoundCommands.write(try await files.replayGain(of: URI(call[0])).gain, to: call.lines)
        },
        .alone("similarsongs", 2...2, using: ShelfReader.self) { shelves, call in
            let id = try shelves.songID(at: URI(call[0]))
            let count = try call[1].asUnsigned(upTo: mostSimilarSongs)
            try await call.songs.write(shelves.read { try $0.songs(similarTo: .song(id), count: count) })
        },

        .alone("reportstart", 1...1, using: ListeningReporter.self) { reporter, call in
            try reporter.announce(playing: song(call), in: appName)
        },
        .alone("reportplay", 1...2, using: ListeningReporter.self) { reporter, call in
            try await reporter.count([(song(call), call[optional: 1]?.asUnsigned())])
        },
        .alone("setbookmark", 2...2, using: ListeningReporter.self) { reporter, call in
            let position = try call[1].asTime()
            try await reporter.setBookmark(position > .zero ? position : nil, in: song(call))
        },
    ]

    /// The one that the first argument names.
    @Loop private static func song(_ call: CommandCall) throws -> SongID {
        try call.use(ShelfReader.self).songID(at: URI(call[0]))
    }

    @Loop private static func describeSong(_ shelves: ShelfReader, _ call: CommandCall) async throws {
        let card = try await shelves.card(ofSong: song(call))
        if let album = card.album { call.lines.line("albumid", Int(album.id.number)) }
        call.lines.line("type", try call.use(SongStreamer.self).mediaType(of: card.song))
        call.lines.line("liked", card.marks.starred != nil)
        call.lines.line("stars", card.marks.stars ?? 0)
        call.lines.line("plays", card.marks.playCount)
        call.lines.line("resumes", shelves.resumes(card.song))
        if let bookmark = card.bookmark { call.lines.line("Bookmark", bookmark) }
    }
}
