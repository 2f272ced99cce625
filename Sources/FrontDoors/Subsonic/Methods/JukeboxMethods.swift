import Catalog
import Model
import Platform
import Playback
import Services

/// The jukebox, which is the queue and the player of the default partition.
enum JukeboxMethods {
    static let all: [Method] = [
        Method("jukeboxControl", .change) { call in
            let action = try call.parameters.required("action")
            let music = try await music(for: action, call)
            try await call.caller.commit { try perform(action, with: music, call) }
            let player = try call.use(PlayerReader.self)
            let document = call.reply.open(action == "get" ? "jukeboxPlaylist" : "jukeboxStatus")
            describeStatus(of: player, in: document)
            if action == "get" { try await list(player.queue.entries, for: call, in: document) }
        }
    ]

    /// The songs that the action needs, if it needs any.
    @Loop private static func music(for action: Bytes, _ call: Call) async throws -> FoundMusic? {
        guard action == "set" || action == "add" else { return nil }
        let songs = try call.parameters.ids("id") { id -> ListedSong? in
            if case .queued(let entry) = id { .queued(entry) } else { id.song.map(ListedSong.library) }
        }
        return try await call.use(QueueAdder.self).lookUp(.list(songs))
    }

    @Loop private static func perform(_ action: Bytes, with music: FoundMusic?, _ call: Call) throws {
        let parameters = call.parameters
        let player = try call.use(PlayerControl.self)
        let editor = try call.use(QueueEditor.self)
        func index() throws -> Int {
            let index = try parameters.require(parameters.integer("index"), "index")
            guard editor.queue.entries.indices.contains(index) else { throw Failure.badPosition }
            return index
        }

        switch (action, music) {
        case ("get", _), ("status", _): break
        case ("set", let music?): try call.use(MusicStarter.self).setQueue(to: music)
        case ("add", let music?): try call.use(QueueAdder.self).add(music, at: .end)
        case ("remove", _): try editor.remove(index()..<index() + 1)
        case ("clear", _): editor.clear()
        case ("shuffle", _): try editor.shuffle(editor.queue.entries.indices)
        case ("start", _): try player.play()
        case ("stop", _): player.setPaused(true)
        case ("skip", _):
            guard let offset = try parameters.number("offset") else { return try player.play(at: index()) }
            try player.seek(at: index(), to: .seconds(max(0, offset)))
            player.setPaused(false)
        case ("setGain", _):
            let gain = try parameters.require(parameters.number("gain"), "gain")
            try player.setVolume(Int(saturating: gain.clamped(to: 0...1) * 100))
        default: throw Refusal(.other, "The jukebox has no such action")
        }
    }

    @Loop private static func describeStatus(of player: PlayerReader, in document: Document) {
        let status = player.status
        document.integer("currentIndex", status.current?.position ?? -1)
        document.flag("playing", status.playback == .play)
        document.fraction("gain", Double(player.volume ?? 100) / 100)
        document.integer("position", status.progress?.elapsed.wholeSeconds ?? 0)
    }

    /// Every entry is shown, so that an app's positions are the queue's.
    @Loop private static func list(_ entries: QueueEntries, for call: Call, in document: Document) async throws {
        try await call.list("entry", Array(entries), in: document) { batch, shelves in
            document.items(zip(batch, try shelves.cards(ofSongs: batch.map(\.songID)))) { entry, card in
                if let card { return document.describe(card) }
                let song = entry.details?.song
                // Of a file outside the library, the place on the disk is not shown.
                let name = song.map { $0.isRemote ? $0.uri.shown : $0.uri.fileName }
                document.id("id", .queued(entry.id))
                document.flag("isDir", false)
                document.text("title", song?.tags[.title] ?? song?.tags[.name] ?? name ?? "")
                document.text("artist", song?.tags[.artist])
                document.integer("duration", song?.duration?.roundedSeconds)
            }
        }
    }
}
