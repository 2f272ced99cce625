import Model
import Platform
import Playback

/// What one client has sent to the others in its partition.
public struct Message: Sendable {
    public let channel: Bytes
    public let text: Bytes
}

/// A caller's channels and unread messages.
struct Mailbox {
    static let channelLimit: Int = 16
    static let messageLimit: Int = 64

    var channels: Set<Bytes> = []
    var messages: [Message] = []

    static func check(channel: Bytes) throws {
        let punctuation: Bytes = "_-.:"
        let isPlain = channel.allSatisfy { $0.isLetter || $0.isDigit || punctuation.contains($0) }
        guard (1...255).contains(channel.count), isPlain else { throw Failure(.argument, "invalid channel name") }
    }
}

/// Listening to channels.
public struct MessageReader: Service {
    public nonisolated static let permission: Permissions = .read

    private let caller: Caller
    private var events: EventBus { caller.backend.events }

    public init(_ grant: Grant) { caller = grant.caller }

    /// The channels that anyone in the caller's partition listens to.
    public var channels: [Bytes] { Set(events.callers(in: caller.player.name).flatMap(\.mailbox.channels)).sorted() }

    public func subscribe(to channel: Bytes) throws {
        try Mailbox.check(channel: channel)
        let own = caller.mailbox.channels
        guard !own.contains(channel) else { throw Failure(.exists, "already subscribed to this channel") }
        guard own.count < Mailbox.channelLimit else { throw Failure(.exists, "subscription list is full") }
        caller.mailbox.channels.insert(channel)
        events.announce(.subscriptions, in: caller.player.name)
    }

    public func unsubscribe(from channel: Bytes) throws {
        guard caller.mailbox.channels.contains(channel) else {
            throw Failure(.missing, "not subscribed to this channel")
        }
        caller.mailbox.channels.remove(channel)
        events.announce(.subscriptions, in: caller.player.name)
    }

    public func takeMessages() -> [Message] { exchange(&caller.mailbox.messages, with: []) }
}

/// Sending to channels.
public struct MessageSender: Service {
    public nonisolated static let permission: Permissions = .control

    private let caller: Caller
    private var events: EventBus { caller.backend.events }

    public init(_ grant: Grant) { caller = grant.caller }

    /// A listener whose mailbox is full misses the message.
    public func send(_ text: Bytes, to channel: Bytes) throws {
        try Mailbox.check(channel: channel)
        guard text.count <= Tags.valueLimit else {
            throw Failure(.argument, "Message is longer than \(Tags.valueLimit) bytes")
        }
        let readers = events.callers(in: caller.player.name).filter { reader in
            reader.mailbox.channels.contains(channel) && reader.mailbox.messages.count < Mailbox.messageLimit
        }
        guard !readers.isEmpty else { throw Failure(.missing, "nobody is subscribed to this channel") }
        for reader in readers {
            if reader.mailbox.messages.isEmpty { events.tell(reader, of: .messages) }
            reader.mailbox.messages.append(Message(channel: channel, text: text))
        }
    }
}
