import Platform

/// Something that can be played: a song of the library, a file outside it, or a stream.
public struct Song: Equatable, Sendable {
    /// Nil for a stream or a file outside the library.
    public var id: SongID?
    public var uri: URI
    public var tags: Tags
    /// The length of the part that is played, in whole milliseconds.
    public var duration: TimeSpan?
    public var format: AudioFormat?
    /// When its file was last changed, in seconds since 1970.
    public var modified: Int?
    /// When it first came into the library, in seconds since 1970.
    public var added: Int?
    public var range: TimeRange = .whole
    /// The audio file, for a track of a cue sheet.
    public var container: URI?
    /// What its cue sheet says of its level.
    public var gain: ReplayGain = ReplayGain()
    /// The bytes in its file. Nil for a track that is only a part of one.
    public var fileSize: Int?
    /// The mean bitrate of its file's audio, in kbit/s. Nil where `fileSize` is.
    public var bitrate: Int?

    public init(id: SongID? = nil, uri: URI, tags: Tags = Tags(), duration: TimeSpan? = nil, format: AudioFormat? = nil)
    {
        self.id = id
        self.uri = uri
        self.tags = tags
        self.duration = duration
        self.format = format
    }

    /// The file that holds its audio.
    public var fileURI: URI { container ?? uri }
    public var isRemote: Bool { id == nil && uri.isRemote }

    /// The gain that counts for more than its file's own: its cue sheet's, or a `#gain=` at the end of its address.
    public var givenGain: ReplayGain {
        guard isRemote, let decibels = uri.bytes.fragmentParameter("gain") else { return gain }
        var given = ReplayGain()
        given.read("replaygain_track_gain", value: decibels)
        given.albumGain = given.trackGain
        return given
    }

    /// The same song, limited to a part of what it plays now.
    public func limited(to part: TimeRange) -> Song {
        guard part != .whole else { return self }
        let endOfPart = part.end.map { range.start + $0 }
        var song = self
        song.range = TimeRange(start: range.start + part.start, end: [endOfPart, range.end].compactMap { $0 }.min())
        song.duration = part.duration(ofFileLasting: duration)
        return song
    }

    public var attributes: SongAttributes {
        get { SongAttributes(modified: modified, added: added, duration: duration, format: format, range: range) }
        set {
            modified = newValue.modified
            added = newValue.added
            duration = newValue.duration
            format = newValue.format
            range = newValue.range
        }
    }
}

/// The fields of a `Song` besides its URI and tags. Long replies pass these on without making a `Song`.
public struct SongAttributes: Sendable {
    public var modified: Int?
    public var added: Int?
    public var duration: TimeSpan?
    public var format: AudioFormat?
    public var range: TimeRange

    public init(modified: Int?, added: Int?, duration: TimeSpan?, format: AudioFormat?, range: TimeRange) {
        self.modified = modified
        self.added = added
        self.duration = duration
        self.format = format
        self.range = range
    }
}

/// A song to be queued: only its identity if the library has it, and otherwise all that is known.
public enum SongReference: Sendable {
    case library(SongID)
    indirect case other(Song)
}
