import Platform
import Text

/// The syntax of `mpd.conf`, with no knowledge of what its settings mean.
struct ConfigurationFile {
    private static let sizeLimit: Int = 4 << 20
    private static let includeDepthLimit: Int = 16

    private let path: FilePath
    private let environment: Environment
    private let includers: [FilePath]
    private var entries: [Entry] = []
    private var openBlock: Entry?

    /// The entries of a file and of those that it includes, in order.
    static func read(_ path: FilePath, in environment: Environment) throws -> [Entry] {
        try ConfigurationFile(path, lines: lines(of: path), in: environment, includers: []).entries
    }

    private static func lines(of path: FilePath) throws -> [Bytes] {
        let lines = try Files.read(path, limit: sizeLimit).textLines
        guard !lines.contains(where: { $0.contains(0) }) else {
            throw ConfigurationError("\(path) is neither a folder nor a configuration file")
        }
        return lines
    }

    private init(_ path: FilePath, lines: [Bytes], in environment: Environment, includers: [FilePath]) throws {
        (self.path, self.environment, self.includers) = (path, environment, includers)
        for (index, line) in lines.enumerated() {
            let origin = "\(path), line \(index + 1)"
            let entry: Entry?
            do { entry = try take(line, origin: origin) } catch { throw ConfigurationError("\(origin): \(error)") }
            guard let entry else { continue }
            if entry.block == nil, entry.name == "include" || entry.name == "include_optional" {
                try include(entry)
            } else {
                entries.append(entry)
            }
        }
        if let openBlock { throw openBlock.fault("the block has no closing }") }
    }

    /// Returns the top-level entry that this line completes.
    private mutating func take(_ text: Bytes, origin: String) throws -> Entry? {
        var line = LineScanner(text)
        guard !line.isFinished else { return nil }
        if line.skip("}") {
            guard let block = openBlock.take() else { throw ConfigurationError("this } closes no block") }
            try line.finish()
            return block
        }
        var entry = Entry(name: try line.name(), value: "", origin: origin, folder: path.parent)
        if line.skip("{") {
            if let openBlock { throw ConfigurationError("the \(openBlock.name) block above has no closing }") }
            entry.block = []
            openBlock = entry
        } else {
            entry.value = try line.value()
            openBlock?.block?.append(entry)
        }
        try line.finish()
        return openBlock == nil ? entry : nil
    }

    private mutating func include(_ entry: Entry) throws {
        let target = try entry.blamed { try environment.path(entry.value, from: entry.folder) }
        let chain = includers + [path]
        guard !chain.contains(target), chain.count < Self.includeDepthLimit else {
            throw entry.fault("\(target) includes itself")
        }
        let lines: [Bytes]
        do {
            lines = try Self.lines(of: target)
        } catch let error as SystemError where error.isMissingFile && entry.name == "include_optional" {
            return
        } catch {
            throw entry.fault("\(error)")
        }
        entries += try ConfigurationFile(target, lines: lines, in: environment, includers: chain).entries
    }
}

/// Reads the parts of one line. Its errors never quote the line, which may hold a password.
struct LineScanner {
    private var rest: ArraySlice<UInt8> { didSet { rest = rest.drop { $0 <= 0x20 } } }

    init(_ line: Bytes) { rest = line.trimmed.array[...] }

    var isFinished: Bool { rest.first.map { $0 == "#" } ?? true }

    mutating func skip(_ mark: Unicode.Scalar) -> Bool {
        guard rest.first == UInt8(ascii: mark) else { return false }
        rest = rest.dropFirst()
        return true
    }

    mutating func name() throws -> Bytes {
        let name = take { $0.isLetter || $0.isDigit || $0 == "_" || $0 == "-" }
        guard !name.isEmpty else { throw ConfigurationError("expected the name of a setting, as in port \"6600\"") }
        guard !skip("=") else { throw ConfigurationError("write \(name) \"VALUE\", without =") }
        return name
    }

    /// A quoted text, in which a backslash protects the next character, or one bare word, or nothing.
    mutating func value() throws -> Bytes {
        guard !isFinished else { return "" }
        guard rest.first == UInt8(ascii: "\"") else {
            let word = take { $0 > 0x20 }
            guard word.isASCII, !word.contains(where: { $0 == "'" || $0 == "\"" }) else {
                throw ConfigurationError("put the value between plain double quotes")
            }
            return word
        }
        var (value, unread) = (Bytes(), rest.dropFirst())
        while let byte = unread.popFirst() {
            if byte == "\"" {
                rest = unread
                return value
            }
            value.append(byte == "\\" ? unread.popFirst() ?? byte : byte)
        }
        throw ConfigurationError("the closing quote is missing")
    }

    func finish() throws {
        guard isFinished else {
            throw ConfigurationError("unexpected text at the end; write one setting a line, with its value in quotes")
        }
    }

    private mutating func take(while isWanted: (UInt8) -> Bool) -> Bytes {
        let taken = rest.prefix(while: isWanted)
        rest = rest.dropFirst(taken.count)
        return Bytes(taken)
    }
}
