import CLinux
import Glibc

/// One line per message on stderr or in a file. On a terminal, a progress line stays below the messages.
public enum Log {
    public enum Level: Int, Comparable, Sendable {
        case debug, info, warning, error

        public static func < (left: Level, right: Level) -> Bool { left.rawValue < right.rawValue }
    }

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

    public static func setThreshold(_ level: Level) { sink.withLock { $0.threshold = level } }

    public static func redirect(to path: FilePath) throws(SystemError) {
        redirect(to: try Descriptor(path: path, mode: .append))
    }

    public static func redirect(to file: Descriptor) { sink.withLock { $0.file = file } }

    /// The terminal's width, or nil when the log is not shown on one.
    public static var terminalColumns: Int? {
        guard sink.withLock({ $0.file == nil }), isatty(STDERR_FILENO) == 1 else { return nil }
        let columns = Int(linux_terminal_columns(STDERR_FILENO))
        return columns > 0 ? columns : 80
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

    public static func warnOnce(_ message: String) {
        if sink.withLock({ $0.saidOnce.insert(message).inserted }) { warning(message) }
    }

    private static func write(_ level: Level, _ message: () -> String) {
        guard level >= sink.withLock({ $0.threshold }) else { return }
        // File names and client text must not add a line or steer a terminal.
        let scalars = message().unicodeScalars.map { $0.value < 0x20 || (0x7F...0x9F).contains($0.value) ? " " : $0 }
        let line = (level >= .warning ? "\(level): " : "") + String(String.UnicodeScalarView(scalars)) + "\n"
        sink.withLock { sink in
            if sink.file != nil {
                sink.write("\(Bytes(timestamp: Time.now)) \(line)")
            } else {
                sink.write(sink.progress.isEmpty ? line : clearLine + line + sink.progress)
            }
        }
    }
}
