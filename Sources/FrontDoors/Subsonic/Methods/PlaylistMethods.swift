import Model
import Platform
import Services

/// Stored and smart playlists.
enum PlaylistMethods {
    static let all: [Method] = [
        Method("getPlaylists") { call in
            let playlists = try await call.use(PlaylistReader.self).cards()
            let document = call.reply.open("playlists")
            document.list("playlist", playlists) { document.describe($0, for: call.userName) }
        },
        Method("getPlaylist") { try await show($0.parameters.id("id", as: \.playlist), for: $0) },
        Method("createPlaylist", .change, create),
        Method("updatePlaylist", .change) { call in
            let parameters = call.parameters
            var revision = PlaylistRevision()
            revision.name = parameters.text("name")
            revision.comment = parameters["comment"]
            revision.removed = Set(try parameters.integers("songIndexToRemove"))
            revision.added = try parameters.ids("songIdToAdd", as: \.song)
            try await call.use(PlaylistEditor.self).revise(parameters.id("playlistId", as: \.playlist), by: revision)
        },
        Method("deletePlaylist", .change) { call in
            try await call.use(PlaylistEditor.self).delete(call.parameters.id("id", as: \.playlist))
        },
    ]

    /// With the id of a playlist, it replaces that one's songs.
    @Loop private static func create(_ call: Call) async throws {
        let editor = try call.use(PlaylistEditor.self)
        let name = call.parameters.text("name")
        let songs = try call.parameters.ids("songId", as: \.song)
        guard let id = try call.parameters.ids("playlistId", as: \.playlist).first else {
            return try await show(editor.create(named: call.parameters.require(name, "name"), songs: songs), for: call)
        }
        var revision = PlaylistRevision()
        revision.name = name
        revision.removesAll = true
        revision.added = songs
        try await editor.revise(id, by: revision)
        try await show(id, for: call)
    }

    @Loop private static func show(_ id: PlaylistID, for call: Call) async throws {
        let playlist = try await call.use(PlaylistReader.self).card(of: id)
        let document = call.reply.open("playlist")
        document.describe(playlist, for: call.userName)
        try await call.list("entry", songs: playlist.songs, in: document)
    }
}
