import Platform

/// The measured loudness of a song or an album, by ITU-R BS.1770.
public struct MeasuredLevel: Equatable, Sendable {
    /// What ReplayGain 2.0 aims at.
    private static let referenceLUFS: Double = -18

    /// Nil for silence, and for less than 0.4 seconds.
    public let lufs: Double?
    /// The highest sample, where full scale is 1.
    public let peak: Double

    public init(lufs: Double?, peak: Double) {
        self.lufs = lufs
        self.peak = peak
    }

    /// In decibels.
    public var gain: Double { lufs.map { Self.referenceLUFS - $0 } ?? 0 }
}

/// What has been measured of a song, and of its album as one programme.
public struct Measurement: Equatable, Sendable {
    public let track: MeasuredLevel
    public var album: MeasuredLevel?

    public init(track: MeasuredLevel, album: MeasuredLevel? = nil) {
        self.track = track
        self.album = album
    }

    public var gain: ReplayGain {
        var gain = ReplayGain()
        gain.trackGain = track.gain
        gain.trackPeak = track.peak > 0 ? track.peak : nil
        gain.albumGain = album?.gain
        gain.albumPeak = album.flatMap { $0.peak > 0 ? $0.peak : nil }
        return gain
    }
}

/// How far the measuring of the library has come.
public struct MeasuringProgress: Sendable {
    /// The songs that have been dealt with since the server started.
    public var done: Int = 0
    public var waiting: Int = 0
    /// The songs whose files could not be opened. They are tried again after a scan, or when they are queued.
    public var outOfReach: Int = 0
    public var current: URI?

    public init() {}
}
