import Platform

/// A part of a book, an episode or a mix.
public struct Chapter: Equatable, Sendable {
    public let start: TimeSpan
    public let end: TimeSpan
    public let title: Bytes?

    public init(start: TimeSpan, end: TimeSpan, title: Bytes?) {
        self.start = start
        self.end = end
        self.title = title
    }

    /// What lies in a part of the file, with times from the start of that part.
    public func limited(to range: TimeRange) -> Chapter? {
        guard range != .whole else { return self }
        let (first, last) = (max(start, range.start), min(end, range.end ?? end))
        return first < last ? Chapter(start: first - range.start, end: last - range.start, title: title) : nil
    }
}
