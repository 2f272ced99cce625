import Platform
import Services

/// Messages from client to client, within one partition.
enum MessageCommands {
    static let all: [Command] = [
        .immediate("subscribe", 1...1, using: MessageReader.self) { reader, call in try reader.subscribe(to: call[0]) },
        .immediate("unsubscribe", 1...1, using: MessageReader.self) { reader, call in
            try reader.unsubscribe(from: call[0])
        },
        .immediate("channels", 0...0, using: MessageReader.self) { reader, call in
            for channel in reader.channels { call.lines.line("channel", channel) }
        },
        .immediate("readmessages", 0...0, using: MessageReader.self) { reader, call in
            for message in reader.takeMessages() {
                call.lines.line("channel", message.channel)
                call.lines.line("message", message.text)
            }
        },
        .immediate("sendmessage", 2...2, using: MessageSender.self) { sender, call in
            try sender.send(call[1], to: call[0])
        },
    ]
}
