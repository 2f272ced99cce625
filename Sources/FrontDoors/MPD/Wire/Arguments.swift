import Model
import Platform
import Playback
import Services
import Text

/// Readings of one argument. Every number is bounded here, so later arithmetic cannot overflow.
extension Bytes {
    /// Stands for "no end" in a range.
    static let openEnd: Int = Int(UInt32.max)

    func asBoolean() throws(Failure) -> Bool {
        guard integer == 0 || integer == 1 else { throw Failure(.argument, "Boolean (0/1) expected: \(self)") }
        return integer == 1
    }

    func asChoice<Choice: RawRepresentable<String>>(of what: String) throws(Failure) -> Choice {
        guard let choice = Choice(rawValue: text) else { throw Failure(.argument, "Unrecognized \(what): \(self)") }
        return choice
    }

    func asNumber() throws(Failure) -> Double {
        guard let number, number.magnitude < 1e9 else { throw Failure(.argument, "Number expected: \(self)") }
        return number
    }

    /// A number of seconds that is not negative.
    func asTime() throws(Failure) -> TimeSpan {
        let seconds = try asNumber()
        guard seconds >= 0 else { throw Failure(.argument, "Negative value not allowed: \(self)") }
        return .seconds(seconds)
    }

    func asEntryID() throws(Failure) -> EntryID { EntryID(anyNumber: try asUnsigned()) }

    /// A folder or a song. Old clients call the root `/`.
    var asFolder: URI { self == "/" ? .root : URI(self) }

    /// A position in the queue. With a sign it counts from the current song.
    func asDestination() throws(Failure) -> Destination {
        if let gap = removing(prefix: "+") { return .afterCurrent(try gap.asUnsigned()) }
        if let gap = removing(prefix: "-") { return .beforeCurrent(try gap.asUnsigned()) }
        return .position(try asUnsigned())
    }

    /// `START:END`, `START:`, one position, or `-1` for everything.
    func asRange() throws(Failure) -> Range<Int> {
        if self == "-1" { return .everything }
        guard let (first, second) = cut(at: ":") else {
            let position = try asUnsigned(upTo: Int(Int32.max))
            return position..<position + 1
        }
        let start = try first.asUnsigned(upTo: Int(Int32.max))
        let end = second.isEmpty ? Self.openEnd : try second.asUnsigned(upTo: Int(Int32.max))
        guard start <= end else { throw Failure(.argument, "Malformed range: \(self)") }
        return start..<end
    }

    /// As `asRange`, but it must have an end.
    func asClosedRange() throws(Failure) -> Range<Int> {
        let range = try asRange()
        guard range.upperBound != Self.openEnd else { throw Failure(.argument, "Open-ended range not supported") }
        return range
    }

    /// `START:END` in seconds, where either may be left out. An end of zero is none.
    func asTimeRange() throws(Failure) -> TimeRange {
        func time(_ text: Bytes) -> TimeSpan? { text.isEmpty ? .zero : try? text.asTime() }
        guard let (first, second) = cut(at: ":"), let start = time(first), let end = time(second),
            end == .zero || end > start
        else { throw Failure(.argument, "Bad range") }
        return TimeRange(start: start, end: end == .zero ? nil : end)
    }

    func asTag() throws(Failure) -> Tag {
        guard let tag = Tag(named: self) else { throw Failure(.argument, "Unknown tag type: \(self)") }
        return tag
    }

    func asSortOrder() throws(Failure) -> SortOrder { try SortOrder(parsing: self) }
}

/// Readings of several arguments.
extension [Bytes] {
    /// Takes `KEYWORD VALUE` off the end, if that is how the arguments end.
    mutating func takeOption(_ keyword: Bytes) -> Bytes? {
        guard count >= 2, self[count - 2] == keyword else { return nil }
        defer { removeLast(2) }
        return last
    }

    mutating func takeWindow() throws(Failure) -> Range<Int> { try takeOption("window")?.asRange() ?? .everything }

    /// No arguments match everything.
    func asOptionalFilter(folding: Folding) throws(Failure) -> Filter {
        isEmpty ? .everything : try FilterParser.parse(self, folding: folding)
    }

    /// `FILTER [sort TYPE] [window START:END]`
    func asQuery(folding: Folding) throws(Failure) -> SongQuery {
        var rest = self
        let window = try rest.takeWindow()
        let order = try rest.takeOption("sort")?.asSortOrder()
        return SongQuery(filter: try FilterParser.parse(rest, folding: folding), order: order, window: window)
    }
}

extension Range<Int> {
    /// The range that a client means by leaving one out.
    static var everything: Range<Int> { 0..<Bytes.openEnd }
}

extension EntryID {
    /// A number that no entry can have names none.
    init(anyNumber number: Int) { self.init(Int32(exactly: number) ?? 0) }
}

extension CommandCall {
    /// How the `search` family compares text. The `find` family compares exactly.
    var searchFolding: Folding { session.stripsDiacritics ? .forgiving : session.settings.searchFolding }

    /// The first argument as a folder; without one, the root.
    var folderOrRoot: URI { arguments.first?.asFolder ?? .root }

    /// An argument that may be left out, as a range.
    func range(at index: Int) throws(Failure) -> Range<Int> { try self[optional: index]?.asRange() ?? .everything }
}
