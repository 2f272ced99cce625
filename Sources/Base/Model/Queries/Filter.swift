import Platform
import Text

/// A condition on songs.
public indirect enum Filter: Sendable {
    /// Something that happens to a song. The raw values start the names of filters.
    public enum Event: String, Sendable {
        case modified, added, played

        /// The songs to which it has happened since this time, in seconds since 1970.
        public func since(_ time: Int) -> Filter {
            switch self {
            case .modified: .modifiedSince(time)
            case .added: .addedSince(time)
            case .played: .record(.playedSince(time))
            }
        }
    }

    /// A condition on what the server knows of a song beside its file.
    public enum Record: Sendable {
        case sticker(StickerTest)
        /// By the history, or by the sticker `lastPlayed`.
        case playedSince(Int)
        case album(AlbumID)
        /// As its artist or its album artist.
        case artist(ArtistID)
    }

    case tag(Tag, TextPattern)
    case anyTag(TextPattern)
    case tagBound(TagBound)
    case uri(TextPattern)
    case base(URI)
    case modifiedSince(Int)
    case addedSince(Int)
    /// Within this many seconds before the filter is used.
    case recent(Event, seconds: Int)
    case duration(Relation, TimeSpan)
    case format(AudioFormatMask)
    case minimumPriority(Int)
    /// Ranked search by words.
    case ranked(Bytes)
    case record(Record)
    case not(Filter)
    case all([Filter])
    case any([Filter])

    public static var everything: Filter { .all([]) }

    /// The conditions that must all hold, with nested conjunctions flattened.
    public var conjuncts: [Filter] {
        guard case .all(let parts) = self else { return [self] }
        return parts.flatMap(\.conjuncts)
    }

    /// All the plain conditions in it, however they are joined or negated.
    public var conditions: [Filter] {
        switch self {
        case .not(let inner): inner.conditions
        case .all(let parts), .any(let parts): parts.flatMap(\.conditions)
        default: [self]
        }
    }

    /// Whether a song passes. This is the definition of every filter; the library's indexes must agree with it.
    /// `hasRecord` answers for what the song itself cannot tell.
    public func matches(
        _ song: Song, priority: Int = 0, hasRecord: (Song, Record) throws -> Bool = { _, _ in false }
    ) throws -> Bool {
        func passes(_ filter: Filter) throws -> Bool {
            try filter.matches(song, priority: priority, hasRecord: hasRecord)
        }
        switch self {
        case .tag(let tag, let pattern):
            let values = song.tags.valuesWithFallback(tag)
            // A song without the tag passes only a test against the empty text.
            guard !values.isEmpty else { return pattern.text.isEmpty }
            return try values.contains { try pattern.matches($0) }
        case .anyTag(let pattern): return try song.tags.contains { try pattern.matches($0.value) }
        case .tagBound(let bound): return song.tags.values(bound.tag).contains(where: bound.admits)
        case .uri(let pattern):
            guard song.isRemote else { return try pattern.matches(song.uri.bytes) }
            // Only the whole URL matches with its password, or anyone could guess that letter by letter.
            return try pattern.matches(song.uri.shown)
                || (pattern.comparison == .equals && pattern.matches(song.uri.bytes))
        case .base(let folder): return song.uri.isWithin(folder)
        case .modifiedSince(let time): return (song.modified ?? 0) >= time
        case .addedSince(let time): return (song.added ?? 0) >= time
        case .recent(let event, let seconds): return try passes(event.since(Time.now - seconds))
        case .duration(let relation, let limit):
            guard let duration = song.duration, duration > .zero else { return false }
            return relation.holds(duration, limit)
        case .format(let mask): return mask.matches(song.format)
        case .minimumPriority(let minimum): return priority >= minimum
        case .ranked(let text): return SearchText.song(song.tags, hasWordsOf: text)
        case .record(let record): return try hasRecord(song, record)
        case .not(let filter): return try !passes(filter)
        case .all(let filters): return try filters.allSatisfy(passes)
        case .any(let filters): return try filters.contains(where: passes)
        }
    }
}
