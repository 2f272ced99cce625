import Catalog
import Model
import Platform
import Services

/// What is heard on a device: its plays, its bookmarks, and the queue that it leaves for the next.
enum ListeningMethods {
    /// A time of 1973 in milliseconds. A lower one is in seconds, which older versions of Amperfy send.
    private static let earliestMilliseconds: Int = 100_000_000_000

    static let all: [Method] = [
        Method("scrobble", .change, scrobble),
        Method("getNowPlaying", .query, showNowPlaying),
        Method("getBookmarks", .query, showBookmarks),
        Method("createBookmark", .change) { call in
            let parameters = call.parameters
            let position = try parameters.require(parameters.integer("position"), "position")
            try await call.use(ListeningReporter.self).setBookmark(
                .milliseconds(max(0, position)), in: parameters.id("id", as: \.song), comment: parameters["comment"])
        },
        Method("deleteBookmark", .change) { call in
            try await call.use(ListeningReporter.self).setBookmark(nil, in: call.parameters.id("id", as: \.song))
        },
        Method("getPlayQueue", .query, showSavedQueue),
        Method("savePlayQueue", .change) { call in
            var queue = SavedQueue()
            // An app's queue may also hold stations and files of its own.
            queue.songs = call.parameters.all("id").compactMap { ItemID($0)?.song }
            queue.current = call.parameters["current"].flatMap { ItemID($0)?.song }
            queue.elapsed = .milliseconds(max(0, try call.parameters.integer("position") ?? 0))
            queue.app = call.appName
            try await call.use(PlaylistEditor.self).save(queue)
        },
    ]

    @Loop private static func scrobble(_ call: Call) async throws {
        let reporter = try call.use(ListeningReporter.self)
        let songs = try call.parameters.ids("id", as: \.song)
        let last = try call.parameters.require(songs.last, "id")
        guard try call.parameters.flag("submission") ?? true else {
            return try reporter.announce(playing: last, in: call.appName)
        }
        let times = try call.parameters.integers("time").map { $0 < earliestMilliseconds ? $0 : $0 / 1000 }
        try await reporter.count(songs.indices.map { (songs[$0], $0 < times.count ? times[$0] : nil) })
    }

    @Loop private static func showNowPlaying(_ call: Call) async throws {
        let playing = try call.use(ShelfReader.self).nowPlaying
        let document = call.reply.open("nowPlaying")
        try await call.list("entry", playing, song: \.song, in: document) { listening, card in
            document.text("username", listening.listener)
            document.text("playerName", listening.app)
            document.integer("playerId", StableHash(of: listening.listener).value & Int(Int32.max))
            document.integer("minutesAgo", (Instant.now - listening.since).wholeSeconds / 60)
            document.describe(card)
        }
    }

    @Loop private static func showBookmarks(_ call: Call) async throws {
        let bookmarks = try await call.use(ShelfReader.self).bookmarks()
        let document = call.reply.open("bookmarks")
        let userName = call.userName
        try await call.list("bookmark", bookmarks, song: \.song, in: document) { bookmark, card in
            document.long("position", bookmark.position.milliseconds)
            document.text("username", userName)
            document.text("comment", bookmark.comment)
            document.date("created", bookmark.created)
            document.date("changed", bookmark.changed)
            document.object("entry") { document.describe(card) }
        }
    }

    @Loop private static func showSavedQueue(_ call: Call) async throws {
        let queue = try await call.use(PlaylistReader.self).savedQueue()
        let current = try await call.read { shelves in try queue.current.map(shelves.card)?.lastingID }
        let document = call.reply.open("playQueue")
        document.id("current", current.map(LibraryItem.song))
        document.long("position", queue.elapsed.milliseconds)
        document.text("username", call.userName)
        document.date("changed", queue.changed)
        document.text("changedBy", queue.app)
        try await call.list("entry", songs: queue.songs, in: document)
    }
}
