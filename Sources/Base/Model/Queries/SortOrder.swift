import Platform

/// The order that a client wants songs in.
public struct SortOrder: Sendable {
    /// What songs are compared by.
    public enum Key: Equatable, Sendable {
        case tag(Tag)
        case modified, added, priority
        /// Numbers come first, with a missing sticker as zero, and then texts.
        case sticker(name: Bytes)
        /// One seed always gives the same order.
        case random(seed: Int)
    }

    public let key: Key
    public let isDescending: Bool

    public init(key: Key, isDescending: Bool) {
        self.key = key
        self.isDescending = isDescending
    }

    /// Reads a tag, `sticker:NAME` or one of a few other names. A leading `-` turns the order round.
    public init(parsing text: Bytes, seed: Int = .random(in: .min ... .max)) throws(Failure) {
        let name = text.removing(prefix: "-") ?? text
        let special: [Bytes: Key] = [
            "last-modified": .modified, "added": .added, "prio": .priority, "random": .random(seed: seed),
        ]
        let sticker = name.cut(at: ":").flatMap { prefix, name -> Key? in
            prefix.lowercasedASCII == "sticker" && !name.isEmpty ? .sticker(name: name) : nil
        }
        guard let key = special[name.lowercasedASCII] ?? Tag(named: name).map(Key.tag) ?? sticker else {
            throw Failure(.argument, "Unknown sort tag")
        }
        self.init(key: key, isDescending: text.hasPrefix("-"))
    }
}
