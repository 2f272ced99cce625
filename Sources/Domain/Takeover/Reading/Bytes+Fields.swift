import Model
import Platform

/// Readings of the values in MPD's files. Each is nil for a value that is out of all reason.
extension Bytes {
    /// The two sides of `name: value`. The value is empty if there is no colon.
    var field: (name: Bytes, value: Bytes) {
        guard let (name, rest) = cut(at: ":") else { return (self, "") }
        return (name, rest.byte(at: 0) == " " ? rest.part(from: 1) : rest)
    }

    /// Reads seconds since 1970, up to the last year that has four digits.
    var unixTime: Int? {
        guard let seconds = integer, (1...CivilTime.latestUnixTime).contains(seconds) else { return nil }
        return seconds
    }

    /// Reads seconds with a fraction, to the nearest millisecond.
    var timeSpan: TimeSpan? {
        let secondsLimit = 1e9
        guard let seconds = number, (0..<secondsLimit).contains(seconds) else { return nil }
        return .milliseconds(Int((seconds * 1000).rounded()))
    }

    /// Whether a reply can carry this text unchanged.
    var fitsALine: Bool { count <= Tags.valueLimit && !hasLineBreak && !array.contains(0) }

}

extension URI {
    /// Whether a song of the library can have this name.
    var isSongURI: Bool { !isRoot && bytes.fitsALine && isConfined }
}
