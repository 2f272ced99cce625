import Model
import Platform
import PlaylistFormats
import Takeover

@testable import Repositories

extension FuzzTarget {
    static let playlistTargets = [
        FuzzTarget("m3u") { input in
            var document = try M3UDocument(input)
            let count = document.entries.count
            document.entries.append(M3UEntry(location: "last.flac"))
            let items = try PlaylistFile(document.content, name: "a", format: .m3u).items()
            precondition(items.count == count + 1 && items.last?.location == "last.flac", "an edit loses an entry")
            return checkLocations(items.dropLast())
        },
        FuzzTarget("pls") { checkLocations(try PlaylistFile($0, name: "a", format: .pls).items()) },
        FuzzTarget("xml") { checkLocations(try PlaylistFile(recognising: $0, name: "a.xspf").items()) },
        FuzzTarget("cue") { input in
            let tracks = CueSheet(input).tracks
            for track in tracks {
                check(track.tags)
                check(track.range)
            }
            return !tracks.isEmpty
        },
    ]

    static let takeoverTargets = [
        FuzzTarget("mpd-database") { input in
            let database = MPDDatabase(parsing: input)
            for song in database.songs {
                precondition(song.uri.isConfined && !song.uri.bytes.hasLineBreak)
                precondition(database[song.uri]?.uri == song.uri)
                if let container = song.container { precondition(container.isConfined) }
                if let date = database.dateAdded(of: song) { precondition(date > 0) }
            }
            return !database.songs.isEmpty
        },
        FuzzTarget("mpd-state") { input in
            let state = MPDState(parsing: input, queueLimit: 20)
            precondition(state.queue.count <= 20 && state.elapsed >= .zero)
            for entry in state.queue {
                check(entry.song.tags)
                check(entry.song.range)
            }
            return !state.queue.isEmpty
        },
        FuzzTarget("mpd-stickers") { input in
            let stickers = MPDStickers(parsing: input).all
            precondition(stickers.allSatisfy { !($0.uri + $0.name + $0.value).hasLineBreak })
            return !stickers.isEmpty
        },
    ]

    static let queue = FuzzTarget("queue") { input in
        let entries = QueueCoding.decode(input)
        // An entry with neither an id nor a song was never stored.
        let whole = entries.filter { $0.songID != .unknown || $0.details?.song != nil }
        let again = QueueCoding.decode(QueueCoding.encode(whole[...]))
        precondition(again.map(\.songID) == whole.map(\.songID) && again.map(\.priority) == whole.map(\.priority))
        precondition(again.map(\.range) == whole.map(\.range))
        precondition(again.map { $0.details?.song?.tags } == whole.map { $0.details?.song?.tags })
        return !whole.isEmpty
    }
}

/// Checks that each item has a location, and that `..` is gone from every normalized spelling of it.
/// Tells whether there are any items.
private func checkLocations(_ items: [PlaylistItem]) -> Bool {
    for item in items {
        precondition(!item.location.isEmpty)
        for path in item.spellings + item.windowsPaths.map({ $0.joined(by: "/") }) {
            precondition(URI(path).normalized?.bytes.pieces(between: "/").contains("..") != true)
        }
    }
    return !items.isEmpty
}
