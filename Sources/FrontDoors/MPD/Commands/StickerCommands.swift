import Model
import Platform
import Services
import Text
import UserData

/// Stickers: the names and values, such as ratings, that clients keep on songs and other things.
enum StickerCommands {
    static let all: [Command] = [
        .alone("sticker", 3...Command.many, using: StickerEditor.self, sticker),
        .immediate("stickertypes", 0...0, using: StickerEditor.self) { _, call in
            for domain in StickerDomain.all { call.lines.line("stickertype", domain.name) }
        },
        .alone("stickernames", 0...0, using: StickerEditor.self) { stickers, call in
            let names = Set(try await stickers.namesAndTypes().map(\.name))
            try await call.reply.stream(names.sorted()) { call.lines.line("name", $0) }
        },
        .alone("stickernamestypes", 0...1, using: StickerEditor.self) { stickers, call in
            let wanted = try call[optional: 0].map(StickerDomain.init)?.name
            try await call.reply.stream(stickers.namesAndTypes()) { name, type in
                guard wanted == nil || type == wanted else { return }
                call.lines.line("name", name)
                call.lines.line("type", type)
            }
        },
    ]

    /// `VERB TYPE SUBJECT [NAME [VALUE]]`
    @Loop private static func sticker(_ stickers: StickerEditor, _ call: CommandCall) async throws {
        let domain = try StickerDomain(named: call[1])
        var subject: StickerSubject { get throws { try Self.subject(call[2], in: domain) } }
        switch (call[0], call.arguments.count) {
        case ("get", 4):
            let value = try await stickers.value(of: call[3], on: subject)
            call.lines.line("sticker", call[3] + "=" + value)
        case ("list", 3):
            try await call.reply.stream(stickers.all(on: subject)) {
                call.lines.line("sticker", $0.name + "=" + $0.value)
            }
        case ("set", 5): try await stickers.set(call[3], to: call[4], on: subject)
        case ("inc", 5): try await stickers.add(call[4], sign: 1, to: call[3], on: subject)
        case ("dec", 5): try await stickers.add(call[4], sign: -1, to: call[3], on: subject)
        case ("delete", 3...4): try await stickers.delete(call[optional: 3], on: subject)
        case ("find", 4...): try await find(stickers, call, in: domain)
        default: throw Failure(.argument, "bad request")
        }
    }

    /// `find TYPE BASE NAME [OPERATOR VALUE] [sort KEY] [window START:END]`
    @Loop private static func find(_ stickers: StickerEditor, _ call: CommandCall, in domain: StickerDomain)
        async throws
    {
        var query = StickerQuery(domain: domain, base: call[2], name: call[3])
        var rest = Array(call.arguments.dropFirst(4))
        query.window = try rest.takeWindow()
        if let sort = rest.takeOption("sort") {
            query.order.key = try (sort.removing(prefix: "-") ?? sort).asChoice(of: "sort tag")
            query.order.isDescending = sort.hasPrefix("-")
        }
        guard rest.isEmpty || rest.count == 2 else { throw Failure(.argument, "bad request") }
        if !rest.isEmpty { query.condition = (comparison: try rest[0].asChoice(of: "operator"), operand: rest[1]) }
        try await call.reply.stream(stickers.find(query)) { match in
            if case .song = domain {
                call.lines.line("file", verbatim: match.uri)
            } else {
                call.lines.line(named: domain.name, match.uri)
            }
            call.lines.line("sticker", query.name + "=" + match.value)
        }
    }

    private static func subject(_ text: Bytes, in domain: StickerDomain) throws -> StickerSubject {
        switch domain {
        case .song: return .song(URI(text))
        case .playlist: return .playlist(name: text)
        case .tag(let tag): return .tagValue(tag, text)
        case .filter:
            // Only here does MPD not count a malformed filter as a bad argument.
            do { return .filter(try FilterParser.parse([text], folding: .exact)) } catch {
                throw Failure(.notPossible, error.description)
            }
        }
    }
}
