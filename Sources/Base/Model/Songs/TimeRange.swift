import Platform

/// A part of a file: a track of a cue sheet, or what `rangeid` has chosen.
public struct TimeRange: Equatable, Sendable {
    public var start: TimeSpan
    /// Nil for the end of the file.
    public var end: TimeSpan?

    @inlinable public static var whole: TimeRange { TimeRange(start: .zero, end: nil) }

    @inlinable public init(start: TimeSpan, end: TimeSpan?) {
        self.start = start
        self.end = end
    }

    /// The length of this part of a file that lasts `total`, in whole milliseconds like every song's.
    public func duration(ofFileLasting total: TimeSpan?) -> TimeSpan? {
        guard let end = [end, total].compactMap({ $0 }).min() else { return nil }
        return .milliseconds(max(.zero, end - start).milliseconds)
    }
}
