import Platform

/// The words of a song. Either all lines have a time, or none has.
public struct Lyrics: Equatable, Sendable {
    /// An empty one is a break between verses.
    public struct Line: Equatable, Sendable {
        public let start: TimeSpan?
        public let text: Bytes

        public init(start: TimeSpan?, text: Bytes) {
            self.start = start
            self.text = text
        }
    }

    /// In the order in which they are sung.
    public let lines: [Line]

    public init(lines: [Line] = []) { self.lines = lines }

    public var isEmpty: Bool { lines.allSatisfy(\.text.isEmpty) }
    public var isTimed: Bool { lines.first?.start != nil }

    /// What is sung in a part of the file. Without times, that cannot be told.
    public func limited(to range: TimeRange) -> Lyrics {
        guard range != .whole else { return self }
        return Lyrics(
            lines: lines.compactMap { line in
                guard let start = line.start, start >= range.start, range.end.map({ start < $0 }) ?? true else {
                    return nil
                }
                return Line(start: start - range.start, text: line.text)
            })
    }
}
