import Model
import Platform

/// Turns the bytes of a connection into requests. It does no I/O.
public struct RequestFramer: Sendable {
    public enum Request: Equatable, Sendable {
        case command(Bytes)
        case list([Bytes], acknowledgesEach: Bool)
        case noidle
        /// The client gets this error, and the connection ends.
        case violation(Failure)
    }

    public static let lineLimit: Int = 64 << 10
    /// What a line costs besides its bytes, so that a list of empty lines is bounded too.
    private static let lineOverhead: Int = 16

    /// Received bytes go here.
    public var input: Bytes = Bytes()
    private var consumed: Int = 0
    private var searched: Int = 0
    private var list: (lines: [Bytes], size: Int, acknowledgesEach: Bool)?
    private let listLimit: Int

    public init(listLimit: Int) { self.listLimit = listLimit }

    /// Nil until more has been received.
    public mutating func next() -> Request? {
        while let end = input.offset(of: "\n", from: searched) {
            var lineEnd = end
            while lineEnd > consumed, input[lineEnd - 1] <= 0x20 { lineEnd -= 1 }
            let line = input.part(from: consumed, count: lineEnd - consumed)
            (consumed, searched) = (end + 1, end + 1)
            if let request = accept(line) { return request }
        }
        if consumed > 0 { input = input.part(from: consumed) }
        (consumed, searched) = (0, input.count)
        return input.count > Self.lineLimit ? Self.lineTooLong : nil
    }

    /// For when no more can come: the complaint about a command list that was left open.
    public func end() -> Request? {
        list == nil ? nil : .violation(Failure(.argument, "command_list_end is missing"))
    }

    private static let lineTooLong: Request = .violation(Failure(.argument, "Line is longer than \(lineLimit) bytes"))

    private mutating func accept(_ line: Bytes) -> Request? {
        guard line.count <= Self.lineLimit else { return Self.lineTooLong }
        // A web page can make a browser send HTTP to any port, with commands in the body.
        guard line.isEmpty || (0x61...0x7A).contains(line[0]), !line.matches(Self.http, at: line.count - 9) else {
            return .violation(Failure(.notPossible, "Not an MPD command: it must start with a lower-case letter"))
        }
        if list != nil, line == Self.noidle || line == Self.idle || line.hasPrefix(Self.idle + " ") {
            return .violation(Failure(.argument, "idle and noidle are not allowed in a command list"))
        }
        if line == Self.noidle { return .noidle }
        guard list != nil else {
            guard line == Self.listBegin || line == Self.listOKBegin else { return .command(line) }
            list = ([], 0, line == Self.listOKBegin)
            return nil
        }
        if line == Self.listEnd, let finished = list.take() {
            return .list(finished.lines, acknowledgesEach: finished.acknowledgesEach)
        }
        list?.lines.append(line)
        list?.size += line.count + Self.lineOverhead
        guard list?.size ?? 0 > listLimit else { return nil }
        return .violation(
            Failure(.argument, "Command list is larger than max_command_list_size (\(listLimit >> 10) KiB)"))
    }

    private static let http: Bytes = " HTTP/1."
    private static let idle: Bytes = "idle"
    private static let noidle: Bytes = "noidle"
    private static let listBegin: Bytes = "command_list_begin"
    private static let listOKBegin: Bytes = "command_list_ok_begin"
    private static let listEnd: Bytes = "command_list_end"
}
