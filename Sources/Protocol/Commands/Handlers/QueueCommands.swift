import Library
import Model
import Platform
import Playback
import Wire

extension Command {
    static let queueCommands: [Command] = [
        Command("add", .add, 1...2, .prepared { try await $0.add($1, reportingID: false) }),
        Command("addid", .add, 1...2, .prepared { try await $0.add($1, reportingID: true) }),
        Command("findadd", .add, 1...many, .prepared { try await $0.addFound($1, isSearch: false) }),
        Command("searchadd", .add, 1...many, .prepared { try await $0.addFound($1, isSearch: true) }),
        Command("load", .add, 1...3, .prepared { try await $0.load($1) }),

        Command("clear", .player, 0...0, .immediate { session, _ in session.player.clear() }),
        Command("delete", .player, 1...1, .immediate { try $0.player.remove($1[0].asRange()) }),
        Command("deleteid", .player, 1...1, .immediate { try $0.player.remove($0.range(ofID: $1[0])) }),
        Command(
            "move", .player, 2...2, .immediate { try $0.player.move($1[0].asClosedRange(), to: $1[1].asDestination()) }),
        Command(
            "moveid", .player, 2...2,
            .immediate { try $0.player.move($0.range(ofID: $1[0]), to: $1[1].asDestination()) }),
        Command("swap", .player, 2...2, .immediate { try $0.player.swap($1[0].asUnsigned(), $1[1].asUnsigned()) }),
        Command(
            "swapid", .player, 2...2,
            .immediate { try $0.player.swap($0.position(ofID: $1[0]), $0.position(ofID: $1[1])) }),
        Command("shuffle", .player, 0...1, .immediate { try $0.player.shuffle(($1.first ?? "-1").asRange()) }),
        Command("prio", .player, 2...many, .immediate { try $0.prioritize($1) { try $0.asRange() } }),
        Command("prioid", .player, 2...many, .immediate { try $0.prioritize($1, range: $0.range) }),
        Command(
            "rangeid", .add, 2...2,
            .immediate { try $0.player.setRange($1[1].asTimeRange(), at: $0.position(ofID: $1[0])) }),
        Command(
            "addtagid", .add, 3...3,
            .immediate { session, arguments in
                let tag = try arguments[1].asTag()
                try session.player.editTags(at: session.position(ofID: arguments[0])) { $0.add(tag, arguments[2]) }
            }),
        Command(
            "cleartagid", .add, 1...2,
            .immediate { session, arguments in
                let cleared = try arguments[optional: 1].map { TagSet(tags: [try $0.asTag()]) } ?? .all
                try session.player.editTags(at: session.position(ofID: arguments[0])) {
                    $0 = $0.keeping(TagSet.all.subtracting(cleared))
                }
            }),

        Command("playlist", .read, 0...0, .immediate { session, _ in session.showQueueURIs() }),
        Command(
            "playlistinfo", .read, 0...1, .immediate { $0.show(try $0.player.existing(($1.first ?? "-1").asRange())) }),
        Command(
            "playlistid", .read, 0...1,
            .immediate { $0.show(try $1.first.map($0.range) ?? $0.player.queue.entries.indices) }),
        Command("plchanges", .read, 1...2, .immediate { $0.show(try $0.changedPositions($1)) }),
        Command("plchangesposid", .read, 1...2, .immediate { $0.showPlaces(try $0.changedPositions($1)) }),
        Command("playlistfind", .read, 1...many, .immediate { try $0.searchQueue($1, isSearch: false) }),
        Command("playlistsearch", .read, 1...many, .immediate { try $0.searchQueue($1, isSearch: true) }),
    ]
}

extension Session {
    fileprivate typealias Prepared = (songCount: Int, change: Command.Change)

    fileprivate func position(ofID id: Bytes) throws -> Int { try player.queue.position(ofID: id.asUnsigned()) }

    fileprivate func range(ofID id: Bytes) throws -> Range<Int> {
        let position = try position(ofID: id)
        return position..<position + 1
    }

    fileprivate func add(_ arguments: [Bytes], reportingID: Bool) async throws -> Prepared {
        let destination = try arguments[optional: 1]?.asDestination()
        return await prepare(at: destination) {
            try await songs(at: arguments[0], expandingFolders: !reportingID)
        } change: { [self] songs in
            let position = try player.add(songs, at: destination)
            if reportingID { lines.line("Id", Int(player.queue.entries[position].id)) }
        }
    }

    fileprivate func addFound(_ arguments: [Bytes], isSearch: Bool) async throws -> Prepared {
        var arguments = arguments
        let destination = try arguments.takeOption("position")?.asDestination()
        return await prepare(at: destination) {
            try await find(query(arguments, isSearch: isSearch)).map(SongReference.library)
        } change: { [self] in
            try player.add($0, at: destination)
        }
    }

    fileprivate func load(_ arguments: [Bytes]) async throws -> Prepared {
        let window = try (arguments[optional: 1] ?? "-1").asRange()
        let destination = try arguments[optional: 2]?.asDestination()
        return await prepare(at: destination) {
            let items = try await services.playlistReader.open(
                arguments[0], window: window, mayNameFiles: peer.isUnixSocket)
            return items.compactMap { item in
                switch item {
                case .found(let song): return song
                case .missing(let name):
                    Log.warning(
                        "playlist \(arguments[0].withoutCredentials): left out \(name), which is not in the library")
                }
                return nil
            }
        } change: { [self] in
            try player.load($0, at: destination, fromPlaylist: arguments[0])
        }
    }

    /// A bad position is reported before a failed look-up, as MPD does; but it can be judged only in the command's turn.
    private func prepare(
        at destination: Destination?, _ lookUp: () async throws -> [SongReference],
        change: @escaping @Loop ([SongReference]) throws -> Void
    ) async -> Prepared {
        do {
            let songs = try await lookUp()
            return (songs.count, { try change(songs) })
        } catch {
            return (
                0,
                { [self] in
                    _ = try player.position(for: destination)
                    throw error
                }
            )
        }
    }

    fileprivate func prioritize(_ arguments: [Bytes], range: @Loop (Bytes) throws -> Range<Int>) throws {
        let priority = UInt8(try arguments[0].asUnsigned(upTo: 255))
        for argument in arguments.dropFirst() { try player.setPriority(priority, of: range(argument)) }
    }

    // MARK: Showing. Each takes a snapshot now and streams it after the turn.

    fileprivate func changedPositions(_ arguments: [Bytes]) throws -> [Int] {
        let known = UInt32(truncatingIfNeeded: try arguments[0].asInteger(in: -1...Bytes.openEnd))
        return player.queue.changes(since: known, in: try (arguments[optional: 1] ?? "-1").asRange())
    }

    fileprivate func show(_ positions: some Collection<Int>) {
        let rows = positions.map { (position: $0, entry: player.queue.entries[$0]) }
        reply.postpone(rows: rows.count) { [self] in try await stream(entries: rows) }
    }

    fileprivate func showPlaces(_ positions: [Int]) {
        let places = positions.map { (position: $0, id: player.queue.entries[$0].id) }
        reply.postpone(rows: places.count) { [self] in
            try await reply.stream(places) { place in
                lines.line("cpos", place.position)
                lines.line("Id", Int(place.id))
            }
        }
    }

    fileprivate func showQueueURIs() {
        let rows = player.queue.entries.enumerated().map { (position: $0, song: $1.reference) }
        reply.postpone(rows: rows.count) { [self] in
            try await stream(rows) { row, catalog, lines in
                lines.output.append("\(row.position):" as Bytes)
                lines.line("file", uri: try catalog.song(row.song).uri.withoutCredentials)
            }
        }
    }

    fileprivate func searchQueue(_ arguments: [Bytes], isSearch: Bool) throws {
        let (query, entries) = (try query(arguments, isSearch: isSearch), player.queue.entries)
        reply.postpone(rows: entries.count) { [self] in
            let positions = try await services.library.read { try $0.positions(matching: query, in: entries) }
            try await stream(entries: positions.map { ($0, entries[$0]) })
        }
    }
}
