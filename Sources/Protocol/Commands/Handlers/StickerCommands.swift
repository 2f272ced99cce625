import Library
import Model
import Platform
import Repositories
import Text
import Wire

extension Command {
    static let stickerCommands: [Command] = [
        Command("sticker", .admin, 3...many, .alone { try await $0.sticker($1) }),
        Command(
            "stickertypes", .admin, 0...0,
            .immediate { session, _ in
                for domain in StickerDomain.all { session.lines.line("stickertype", domain.name) }
            }),
        Command(
            "stickernames", .admin, 0...0,
            .alone { session, _ in
                let names = Set(try await session.services.stickers.namesAndTypes().map(\.name))
                try await session.reply.stream(names.sorted()) { session.lines.line("name", $0) }
            }),
        Command(
            "stickernamestypes", .admin, 0...1,
            .alone { session, arguments in
                let wanted = try arguments.first.map(StickerDomain.init)?.name
                try await session.reply.stream(session.services.stickers.namesAndTypes()) { name, type in
                    guard type == wanted ?? type else { return }
                    session.lines.line("name", name)
                    session.lines.line("type", type)
                }
            }),
    ]
}

extension Session {
    fileprivate func sticker(_ arguments: [Bytes]) async throws {
        let (domain, stickers) = (try StickerDomain(named: arguments[1]), services.stickers)
        func target() async throws -> StickerTarget { try await stickerTarget(arguments[2], in: domain) }
        switch (arguments[0], arguments.count) {
        case ("get", 4):
            let value = try await stickers.value(of: arguments[3], on: target())
            lines.line("sticker", arguments[3] + "=" + value)
        case ("list", 3):
            try await reply.stream(stickers.all(on: target())) { lines.line("sticker", $0.name + "=" + $0.value) }
        case ("set", 5): try await stickers.set(arguments[3], to: arguments[4], on: target())
        case ("inc", 5): try await stickers.add(arguments[4], sign: 1, to: arguments[3], on: target())
        case ("dec", 5): try await stickers.add(arguments[4], sign: -1, to: arguments[3], on: target())
        case ("delete", 3...4): try await stickers.delete(arguments[optional: 3], on: target())
        case ("find", 4...): try await findStickers(arguments, in: domain)
        default: throw Failure(.argument, "bad request")
        }
    }

    private func findStickers(_ arguments: [Bytes], in domain: StickerDomain) async throws {
        var query = StickerQuery(domain: domain, base: arguments[2], name: arguments[3])
        var rest = Array(arguments.dropFirst(4))
        query.window = try rest.takeWindow()
        if let sort = rest.takeOption("sort") {
            query.order = (try (sort.removing(prefix: "-") ?? sort).asChoice(of: "sort tag"), sort.hasPrefix("-"))
        }
        guard rest.isEmpty || rest.count == 2 else { throw Failure(.argument, "bad request") }
        if !rest.isEmpty { query.condition = (try rest[0].asChoice(of: "operator"), rest[1]) }
        try await reply.stream(services.stickers.find(query)) { match in
            if case .song = domain {
                lines.line("file", uri: match.uri)
            } else {
                lines.line(named: domain.name, match.uri)
            }
            lines.line("sticker", query.name + "=" + match.value)
        }
    }

    /// Stickers go only on what exists.
    private func stickerTarget(_ uri: Bytes, in domain: StickerDomain) async throws -> StickerTarget {
        let (filter, name): (Filter, Bytes)
        switch domain {
        case .song:
            guard let id = try await services.library.read({ try $0.songs.id(at: uri) }) else {
                throw Failure.noSuchSong
            }
            return .song(id)
        case .playlist:
            guard await services.playlists.exists(uri) else { throw Failure(.argument, "no such playlist: \"\(uri)\"") }
            return .named(type: domain.name, name: uri)
        case .tag(let tag):
            (filter, name) = (.tag(tag, .init(equalTo: uri)), uri)
        case .filter:
            do { filter = try FilterParser.parse([uri], folding: .exact) } catch {
                throw Failure(.unknown, error.description)
            }
            name = filter.expression
        }
        guard try await !find(SongQuery(filter: filter, window: 0..<1)).isEmpty else {
            throw Failure(.argument, "no such \(domain.name): \"\(name)\"")
        }
        return .named(type: domain.name, name: name)
    }
}
