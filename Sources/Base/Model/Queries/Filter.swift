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

    /// Whether a song passes. This is the definition of every filter; the library's indexes must agree with it.
    public func matches(_ song: Song, priority: Int = 0) throws -> Bool {
        switch self {
        case .tag(let tag, let pattern):
            let values = song.tags.valuesWithFallback(tag)
            // A song without the tag passes only a test against the empty text.
            guard !values.isEmpty else { return pattern.text.isEmpty }
            return try values.contains { try pattern.matches($0) }
        case .anyTag(let pattern): return try song.tags.contains { try pattern.matches($0.value) }
        case .uri(let pattern):
            guard song.isRemote else { return try pattern.matches(song.uri.bytes) }
            // Only the whole URL matches with its password, or anyone could guess that letter by letter.
            return try pattern.matches(song.uri.shown)
                || (pattern.comparison == .equals && pattern.matches(song.uri.bytes))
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
}
