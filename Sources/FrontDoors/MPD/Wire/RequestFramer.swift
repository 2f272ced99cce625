import Model
import Platform

/// Turns the bytes of a connection into requests. It does no I/O.
public struct RequestFramer: Sendable {
    /// What a client has sent in one line or one command list.
    public enum Request: Equatable, Sendable {
        case command(Bytes)
        case list([Bytes], acknowledgesEach: Bool)
        case noidle
        /// The client gets this error, and the connection ends.
        case violation(Failure)
    }

    /// A command list whose end has not come yet.
    private struct OpenList {
        let acknowledgesEach: Bool
        var lines: [Bytes] = []
        /// What it counts against `listLimit`.
        var size: Int = 0

        mutating func append(_ line: Bytes) {
            lines.append(line)
            size += line.count + RequestFramer.lineOverhead
        }
    }

    public static let lineLimit: Int = 64 << 10
    /// What a line costs besides its bytes, so that a list of empty lines is bounded too.
    private static let lineOverhead: Int = 16
    private static let lineTooLong: Request = .violation(Failure(.argument, "Line is longer than \(lineLimit) bytes"))

    /// How the first line of an HTTP request ends, but for one more digit.
    private static let httpVersion: Bytes = " HTTP/1."
    private static let idle: Bytes = "idle"
    private static let idleWithArguments: Bytes = "idle "
    private static let noidle: Bytes = "noidle"
    private static let listBegin: Bytes = "command_list_begin"
    private static let listOKBegin: Bytes = "command_list_ok_begin"
    private static let listEnd: Bytes = "command_list_end"

    /// Received bytes go here.
    public var input: Bytes = Bytes()
    /// How much of `input` has been taken as lines.
    private var consumed: Int = 0
    /// How much of `input` has been searched for a line feed.
    private var searched: Int = 0
    private var list: OpenList?
    private let listLimit: Int

    public init(listLimit: Int) { self.listLimit = listLimit }

    /// Takes the next request. Nil until more has been received.
    public mutating func next() -> Request? {
        while let line = takeLine() {
            if let request = accept(line) { return request }
        }
        // What is left is the start of a line.
        if consumed > 0 { input = input.part(from: consumed) }
        consumed = 0
        searched = input.count
        return input.count > Self.lineLimit ? Self.lineTooLong : nil
    }

    /// The complaint about a command list that was left open, for when no more can come.
    public func end() -> Request? {
        list == nil ? nil : .violation(Failure(.argument, "command_list_end is missing"))
    }

    /// Takes the next whole line, without the blanks at its end.
    private mutating func takeLine() -> Bytes? {
        guard let lineFeed = input.offset(of: "\n", from: searched) else { return nil }
        var end = lineFeed
        while end > consumed, input[end - 1].isSpaceOrControl { end -= 1 }
        let line = input.part(from: consumed, count: end - consumed)
        consumed = lineFeed + 1
        searched = consumed
        return line
    }

    /// Returns the request that this line completes, if any.
    private mutating func accept(_ line: Bytes) -> Request? {
        guard line.count <= Self.lineLimit else { return Self.lineTooLong }
        guard Self.couldBeCommand(line) else {
            return .violation(Failure(.notPossible, "Not an MPD command: it must start with a lower-case letter"))
        }
        if list != nil { return acceptInList(line) }
        if line == Self.noidle { return .noidle }
        guard line == Self.listBegin || line == Self.listOKBegin else { return .command(line) }
        list = OpenList(acknowledgesEach: line == Self.listOKBegin)
        return nil
    }

    private mutating func acceptInList(_ line: Bytes) -> Request? {
        let isAboutIdling = line == Self.noidle || line == Self.idle || line.hasPrefix(Self.idleWithArguments)
        guard !isAboutIdling else {
            return .violation(Failure(.argument, "idle and noidle are not allowed in a command list"))
        }
        if line == Self.listEnd {
            return list.take().map { .list($0.lines, acknowledgesEach: $0.acknowledgesEach) }
        }
        list?.append(line)
        guard let size = list?.size, size > listLimit else { return nil }
        return .violation(
            Failure(.argument, "Command list is larger than max_command_list_size (\(listLimit >> 10) KiB)"))
    }

    /// Whether a line can be meant for this protocol.
    /// A web page can make a browser send HTTP to any port, with commands in the body.
    private static func couldBeCommand(_ line: Bytes) -> Bool {
        guard let first = line.first else { return true }
        let isHTTPRequest = line.matches(httpVersion, at: line.count - httpVersion.count - 1)
        return first.isLowerCaseLetter && !isHTTPRequest
    }
}
