import Library
import Model
import Platform
import Playback
import Wire

/// Messages from client to client, within one partition.
extension Command {
    static let messageCommands: [Command] = [
        Command("subscribe", .read, 1...1, .immediate { try $0.subscribe(to: $1[0]) }),
        Command("unsubscribe", .read, 1...1, .immediate { try $0.unsubscribe(from: $1[0]) }),
        Command("sendmessage", .control, 2...2, .immediate { try $0.send($1[1], to: $1[0]) }),
        Command(
            "channels", .read, 0...0,
            .immediate { session, _ in
                for channel in Set(session.neighbours.flatMap(\.channels)).sorted() {
                    session.lines.line("channel", channel)
                }
            }),
        Command(
            "readmessages", .read, 0...0,
            .immediate { session, _ in
                for message in session.messages {
                    session.lines.line("channel", message.channel)
                    session.lines.line("message", message.text)
                }
                session.messages = []
            }),
    ]
}

extension Session {
    private static let channelLimit: Int = 16
    private static let messageLimit: Int = 64

    fileprivate var neighbours: [Session] { services.sessions.values.filter { $0.player === player } }

    fileprivate func subscribe(to channel: Bytes) throws {
        try Self.check(channel)
        guard !channels.contains(channel) else { throw Failure(.exists, "already subscribed to this channel") }
        guard channels.count < Self.channelLimit else { throw Failure(.exists, "subscription list is full") }
        channels.insert(channel)
        services.events.announce(.subscription, in: player.name)
    }

    fileprivate func unsubscribe(from channel: Bytes) throws {
        guard channels.remove(channel) != nil else { throw Failure(.missing, "not subscribed to this channel") }
        services.events.announce(.subscription, in: player.name)
    }

    fileprivate func send(_ text: Bytes, to channel: Bytes) throws {
        try Self.check(channel)
        guard text.count <= Tags.valueLimit else {
            throw Failure(.argument, "Message is longer than \(Tags.valueLimit) bytes")
        }
        let readers = neighbours.filter { $0.channels.contains(channel) && $0.messages.count < Self.messageLimit }
        guard !readers.isEmpty else { throw Failure(.missing, "nobody is subscribed to this channel") }
        for reader in readers {
            if reader.messages.isEmpty { reader.hear(.message) }
            reader.messages.append((channel, text))
        }
    }

    private static func check(_ channel: Bytes) throws {
        let punctuation: Bytes = "_-.:"
        guard (1...255).contains(channel.count),
            channel.allSatisfy({ $0.isLetter || $0.isDigit || punctuation.contains($0) })
        else { throw Failure(.argument, "invalid channel name") }
    }
}
