import Platform

/// A song's identity, which outlives its path and its tags. Always positive.
public typealias SongID = Int32

/// A part of a file, in microseconds, which is fine enough to name any sample.
public struct TimeRange: Equatable, Sendable {
    public var start: Int
    public var end: Int?

    public static let whole: TimeRange = TimeRange(start: 0, end: nil)

    public init(start: Int, end: Int?) { (self.start, self.end) = (start, end) }

    /// The length in milliseconds of this part of a file that lasts `total`.
    public func duration(ofFileLasting total: Int?) -> Int? {
        guard let end = [end, total.map { $0 * 1000 }].compactMap({ $0 }).min() else { return nil }
        return max(0, end - start) / 1000
    }
}

public struct Song: Equatable, Sendable {
    /// Nil for a stream or a file outside the library.
    public var id: SongID?
    public var uri: Bytes
    public var tags: Tags
    /// In milliseconds, of the part that is played.
    public var duration: Int?
    public var format: AudioFormat?
    public var modified: Int?
    public var added: Int?
    public var range: TimeRange = .whole
    /// The audio file, for a track of a cue sheet.
    public var container: Bytes?

    public init(id: SongID? = nil, uri: Bytes, tags: Tags = Tags(), duration: Int? = nil, format: AudioFormat? = nil) {
        (self.id, self.uri, self.tags, self.duration, self.format) = (id, uri, tags, duration, format)
    }

    public var fileURI: Bytes { container ?? uri }
    public var isRemote: Bool { id == nil && uri.urlScheme != nil }

    /// The same song, limited to a part of what it plays now.
    public func limited(to part: TimeRange) -> Song {
        guard part != .whole else { return self }
        var song = self
        let end = [part.end.map { range.start + $0 }, range.end].compactMap { $0 }.min()
        song.range = TimeRange(start: range.start + part.start, end: end)
        song.duration = part.duration(ofFileLasting: duration)
        return song
    }
}

/// A song to be queued: only its identity if the library has it as it is, and otherwise all that is known.
public enum SongReference: Sendable {
    case library(SongID)
    indirect case other(Song)
}

public struct Picture: Sendable {
    public static let sizeLimit: Int = 64 << 20

    public let data: Bytes
    public let mimeType: Bytes?

    public init(data: Bytes, mimeType: Bytes?) { (self.data, self.mimeType) = (data, mimeType) }
}

/// What a reply says of a song besides its URI and tags.
public struct SongFacts: Sendable {
    public var modified: Int?
    public var added: Int?
    public var duration: Int?
    public var format: AudioFormat?
    public var range: TimeRange

    public init(modified: Int?, added: Int?, duration: Int?, format: AudioFormat?, range: TimeRange) {
        (self.modified, self.added, self.duration, self.format, self.range) = (modified, added, duration, format, range)
    }
}

extension Song {
    public var facts: SongFacts {
        get { SongFacts(modified: modified, added: added, duration: duration, format: format, range: range) }
        set {
            (modified, added, duration) = (newValue.modified, newValue.added, newValue.duration)
            (format, range) = (newValue.format, newValue.range)
        }
    }
}
