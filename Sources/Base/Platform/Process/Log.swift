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
        var saidOnce: Set<String> = []

        func write(_ text: String) {
            _ = Glibc.write(file?.number ?? STDERR_FILENO, text, text.utf8.count)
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

    public static func redirect(to file: Descriptor) { sink.withLock { $0.file = file } }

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

    public static func debug(_ message: @autoclosure () -> String) { write(.debug, message) }
    public static func info(_ message: @autoclosure () -> String) { write(.info, message) }
    public static func warning(_ message: @autoclosure () -> String) { write(.warning, message) }
    public static func error(_ message: @autoclosure () -> String) { write(.error, message) }

    /// Warns, unless the very same text has been given here before.
    public static func warnOnce(_ message: String) {
        let isNew = sink.withLock { $0.saidOnce.insert(message).inserted }
        if isNew { warning(message) }
    }

    /// The text with spaces for its control characters.
    /// File names and client text must not add a line or steer a terminal.
    private static func withoutControls(_ text: String) -> String {
        func isControl(_ scalar: Unicode.Scalar) -> Bool { scalar < " " || ("\u{7F}"..."\u{9F}").contains(scalar) }
        return String(String.UnicodeScalarView(text.unicodeScalars.map { isControl($0) ? " " : $0 }))
    }

    private static func write(_ level: Level, _ message: () -> String) {
        guard level >= sink.withLock({ $0.threshold }) else { return }
        let label = level >= .warning ? "\(level): " : ""
        let line = label + withoutControls(message()) + "\n"
        sink.withLock { sink in
            if sink.file != nil {
                sink.write("\(Bytes(timestamp: Time.now)) \(line)")
            } else {
                sink.write(sink.progress.isEmpty ? line : clearLine + line + sink.progress)
            }
        }
    }
}
