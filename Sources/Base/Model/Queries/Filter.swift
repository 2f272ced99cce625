import Platform
import Text

/// A condition on songs.
public indirect enum Filter: Sendable {
    case tag(Tag, TextPattern)
    case anyTag(TextPattern)
    case uri(TextPattern)
    case base(URI)
    case modifiedSince(Int)
    case addedSince(Int)
    case format(AudioFormatMask)
    case minimumPriority(Int)
    /// Ranked search by words.
    case ranked(Bytes)
    case not(Filter)
    case all([Filter])

    public static let everything: Filter = .all([])

    /// The conditions that must all hold, with nested conjunctions flattened.
    public var conjuncts: [Filter] {
        guard case .all(let parts) = self else { return [self] }
        return parts.flatMap(\.conjuncts)
    }

    /// The definition of every filter; the library's indexes must agree with it.
    public func matches(_ song: Song, priority: Int = 0) throws -> Bool {
        switch self {
        case .tag(let tag, let pattern):
            let values = song.tags.valuesWithFallback(tag)
            return try values.isEmpty ? pattern.text.isEmpty : values.contains { try pattern.matches($0) }
        case .anyTag(let pattern): return try song.tags.contains { try pattern.matches($0.value) }
        case .uri(let pattern): return try pattern.matches(song.uri.bytes)
        case .base(let folder): return song.uri.isWithin(folder)
        case .modifiedSince(let time): return (song.modified ?? 0) >= time
        case .addedSince(let time): return (song.added ?? 0) >= time
        case .format(let mask): return mask.matches(song.format)
        case .minimumPriority(let minimum): return priority >= minimum
        case .ranked(let text): return SearchText.song(song.tags, hasWordsOf: text)
        case .not(let filter): return try !filter.matches(song, priority: priority)
        case .all(let filters): return try filters.allSatisfy { try $0.matches(song, priority: priority) }
        }
    }

    /// The one spelling that MPD gives to equivalent filters, which stickers on filters are stored under.
    public var expression: Bytes { expression(isNegated: false) }

    private func expression(isNegated: Bool) -> Bytes {
        func comparison(_ subject: Bytes, _ pattern: TextPattern) -> Bytes {
            let spellings: (plain: String, negated: String) =
                switch pattern.comparison {
                case .equals: ("==", "!=")
                case .contains: ("contains", "!contains")
                case .startsWith: ("starts_with", "!starts_with")
                case .regularExpression: ("=~", "!~")
                }
            return "(\(subject) \(isNegated ? spellings.negated : spellings.plain) \(Self.quoted(pattern.text)))"
        }
        let plain: Bytes
        switch self {
        case .tag(let tag, let pattern): return comparison(tag.protocolName, pattern)
        case .anyTag(let pattern): return comparison("any", pattern)
        case .uri(let pattern): return comparison("file", pattern)
        case .not(let filter): return filter.expression(isNegated: !isNegated)
        case .all(let filters) where filters.count == 1: return filters[0].expression(isNegated: isNegated)
        case .all: plain = "(\(conjuncts.map(\.expression).joined(by: " AND ")))"
        case .base(let folder): plain = "(base \(Self.quoted(folder.bytes)))"
        case .modifiedSince(let time): plain = "(modified-since \"\(Bytes(timestamp: time))\")"
        case .addedSince(let time): plain = "(added-since \"\(Bytes(timestamp: time))\")"
        case .format(let mask): plain = "(AudioFormat \(mask.isComplete ? "==" : "=~") \"\(mask.description)\")"
        case .minimumPriority(let minimum): plain = "(prio >= \(minimum))"
        case .ranked(let text): plain = "(any matches \(Self.quoted(text)))"
        }
        return isNegated ? "(!\(plain))" : plain
    }

    private static func quoted(_ text: Bytes) -> Bytes {
        let escaped = text.array.flatMap { $0 == "\"" || $0 == "'" || $0 == "\\" ? [UInt8(ascii: "\\"), $0] : [$0] }
        return "\"\(Bytes(escaped))\""
    }
}

public struct SortOrder: Sendable {
    public enum Key: Equatable, Sendable {
        case tag(Tag)
        case modified, added, priority
    }

    public let key: Key
    public let isDescending: Bool

    public init(key: Key, isDescending: Bool) { (self.key, self.isDescending) = (key, isDescending) }
}

public struct SongQuery: Sendable {
    public var filter: Filter
    public var order: SortOrder?
    public var window: Range<Int>

    public init(filter: Filter, order: SortOrder? = nil, window: Range<Int> = 0..<Int.max) {
        (self.filter, self.order, self.window) = (filter, order, window)
    }
}

extension Array {
    /// The elements at those of these positions that exist.
    @inlinable public func within(_ window: Range<Int>) -> ArraySlice<Element> { self[window.clamped(to: indices)] }
}
