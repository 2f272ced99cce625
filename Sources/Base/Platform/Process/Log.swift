import CLinux
import Glibc

/// The server's log: one line per message, on stderr or in a file.
/// On a terminal, a progress line stays below the messages.
public enum Log {
    /// How much a message matters.
    public enum Level: Int, Comparable, Sendable {
        case debug, info, warning, error

        public static func < (left: Level, right: Level) -> Bool { left.rawValue < right.rawValue }
    }

    /// Where the log goes, and what it has shown there.
    private struct Sink {
        var threshold: Level = .info
        var file: Descriptor?
        var progress: String = ""
        /// The hashes of the messages that are not to be repeated.
        var saidOnce: Set<Int> = []
        /// The lines that the log file will get too, once there is one. Nil if none is to come.
        var linesForFile: [String]?

        func write(_ text: String) {
            _ = Glibc.write(file?.number ?? STDERR_FILENO, text, text.utf8.count)
        }

        mutating func write(lines: [String]) {
            guard !lines.isEmpty else { return }
            guard file == nil else {
                let timestamp = Bytes(timestamp: Time.now).text
                return write(lines.map { "\(timestamp) \($0)" }.joined())
            }
            linesForFile? += lines
            write(progress.isEmpty ? lines.joined() : clearLine + lines.joined() + progress)
        }
    }

    private static let sink: Locked<Sink> = Locked(Sink())
    private static let clearLine: String = "\r\u{1B}[K"
    /// The width of a terminal that does not tell its own.
    private static let standardColumns: Int = 80

    public static func setThreshold(_ level: Level) { sink.withLock { $0.threshold = level } }

    public static func redirect(to path: FilePath) throws(SystemError) {
        redirect(to: try Descriptor(path: path, mode: .append))
    }

    /// Has what is said from now on repeated in the file that the log turns to.
    public static func expectFile() { sink.withLock { $0.linesForFile = [] } }

    public static func redirect(to file: Descriptor) {
        sink.withLock { sink in
            sink.file = file
            sink.write(lines: sink.linesForFile.take() ?? [])
        }
    }

    public static var isInFile: Bool { sink.withLock { $0.file != nil } }

    /// The terminal's width, or nil when the log is not shown on one.
    public static var terminalColumns: Int? {
        guard sink.withLock({ $0.file == nil }), isatty(STDERR_FILENO) == 1 else { return nil }
        let columns = Int(linux_terminal_columns(STDERR_FILENO))
        return columns > 0 ? columns : standardColumns
    }

    /// Replaces the terminal's progress line; an empty text removes it.
    public static func showProgress(_ line: String) {
        sink.withLock { sink in
            guard sink.progress != line else { return }
            sink.progress = line
            sink.write(clearLine + line)
        }
    }

    public static func debug(_ message: @autoclosure () -> String) { write(.debug) { [message()] } }
    public static func info(_ message: @autoclosure () -> String) { write(.info) { [message()] } }
    public static func warning(_ message: @autoclosure () -> String) { write(.warning) { [message()] } }
    public static func error(_ message: @autoclosure () -> String) { write(.error) { [message()] } }

    /// Writes many messages with one system call.
    public static func info(each messages: @autoclosure () -> [String]) { write(.info, messages) }

    /// Warns, unless the very same text has been given here before.
    public static func warnOnce(_ message: String) { if isNew(message) { warning(message) } }
    public static func infoOnce(_ message: String) { if isNew(message) { info(message) } }

    private static func isNew(_ message: String) -> Bool {
        sink.withLock { $0.saidOnce.insert(message.hashValue).inserted }
    }

    /// The text with spaces for its control characters.
    /// File names and client text must not add a line or steer a terminal.
    private static func withoutControls(_ text: String) -> String {
        func isControl(_ scalar: Unicode.Scalar) -> Bool { scalar < " " || ("\u{7F}"..."\u{9F}").contains(scalar) }
        guard text.unicodeScalars.contains(where: isControl) else { return text }
        return String(String.UnicodeScalarView(text.unicodeScalars.map { isControl($0) ? " " : $0 }))
    }

    private static func write(_ level: Level, _ messages: () -> [String]) {
        guard level >= sink.withLock({ $0.threshold }) else { return }
        let label = level >= .warning ? "\(level): " : ""
        let lines = messages().map { label + withoutControls($0) + "\n" }
        sink.withLock { $0.write(lines: lines) }
    }
}
