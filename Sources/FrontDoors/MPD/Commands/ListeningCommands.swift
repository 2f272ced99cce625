import Model
import Platform
import Playback
import Services
import Text

/// Nightjar's own commands for music that goes on, and for what has been heard.
enum ListeningCommands {
    static let all: [Command] = [
        .prepared("randommode", 1...1, using: PlayerControl.self) { player, call in
            let mode: RandomMode = try call[0].asChoice(of: "random mode")
            if mode == .album { try await player.prepareAlbums() }
            return PreparedChange(songCount: 0) { player.changeOptions { $0.randomMode = mode } }
        },
        .immediate("autoplay", 1...Command.many, using: PlayerControl.self) { player, call in
            var autoplay = Autoplay()
            autoplay.mode = try call[0].asChoice(of: "autoplay mode")
            autoplay.filter = try FilterText(parsing: Array(call.arguments.dropFirst()))
            // What autoplay does in the caller's name is adding.
            if autoplay.mode != .off { _ = try call.use(QueueAdder.self) }
            player.changeOptions { $0.autoplay = autoplay }
        },
        .prepared("sleeptimer", 1...1, using: PlayerControl.self) { player, call in
            let timer = try sleepTimer(from: call[0])
            if timer == .endOfAlbum { try await player.prepareAlbums() }
            return PreparedChange(songCount: 0) { player.setSleepTimer(timer) }
        },
        .immediate("playoptions", 0...0, using: PlayerReader.self, showOptions),
        .alone("history", 0...Command.many, using: LibraryReader.self, showHistory),
        .alone("bookmarks", 0...0, using: ShelfReader.self, showBookmarks),
    ]

    /// `LENGTH`, `album` or `off`
    private static func sleepTimer(from text: Bytes) throws -> SleepTimer? {
        if text == "album" { return .endOfAlbum }
        let length = text == "off" ? .zero : try text.asLength()
        return length > .zero ? .at(.now + length) : nil
    }

    @Loop private static func showOptions(_ player: PlayerReader, _ call: CommandCall) {
        let status = player.status
        let autoplay = status.options.autoplay
        call.lines.line("randommode", word: status.options.randomMode)
        call.lines.line("autoplay", word: autoplay.mode)
        if autoplay.filter != .everything { call.lines.line("autoplayfilter", autoplay.filter.text) }
        switch status.sleepTimer {
        case nil: call.lines.line("sleeptimer", text: "off")
        case .endOfAlbum: call.lines.line("sleeptimer", text: "album")
        case .at(let time): call.lines.line("sleeptimer", max(1, (time - .now).roundedSeconds))
        }
    }

    @Loop private static func showBookmarks(_ shelves: ShelfReader, _ call: CommandCall) async throws {
        try await call.songs.write(shelves.bookmarks(), song: \.reference) {
            [shownTags = call.session.shownTags] bookmark, song, lines in
            lines.song(song, showing: shownTags)
            lines.line("Bookmark", bookmark.position)
        }
    }

    /// `[FILTER] [window START:END]`
    @Loop private static func showHistory(_ library: LibraryReader, _ call: CommandCall) async throws {
        var rest = call.arguments
        let window = try rest.takeWindow()
        let plays = try await library.history(matching: rest.asOptionalFilter(folding: .exact), window: window)
        try await call.songs.write(plays, song: \.reference) { [shownTags = call.session.shownTags] play, song, lines in
            lines.song(song, showing: shownTags)
            lines.line("Played", time: play.time)
        }
    }
}
