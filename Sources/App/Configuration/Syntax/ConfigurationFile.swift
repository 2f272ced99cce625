import Platform
import Text

/// The syntax of `mpd.conf`, with no knowledge of what its settings mean.
struct ConfigurationFile {
    /// The names of the lines that read another file.
    static let includeNames: [Bytes] = ["include", "include_optional"]
    private static let sizeLimit: Int = 4 << 20
    private static let includeDepthLimit: Int = 16

    private let path: FilePath
    private let environment: Environment
    /// The files whose `include` lines have led to this one.
    private let includers: [FilePath]
    private var entries: [ConfigEntry] = []
    private var openBlock: ConfigEntry?

    /// The entries of a file and of those that it includes, in order.
    static func read(_ path: FilePath, in environment: Environment) throws -> [ConfigEntry] {
        try ConfigurationFile(path, lines: lines(of: path), in: environment, includers: []).entries
    }

    private static func lines(of path: FilePath) throws -> [Bytes] {
        let lines = Array(try Files.read(path, limit: sizeLimit).textLines)
        let isBinary = lines.contains { $0.contains(0) }
        guard !isBinary else {
            throw ConfigurationError("\(path) is neither a folder nor a configuration file")
        }
        return lines
    }

    private init(_ path: FilePath, lines: [Bytes], in environment: Environment, includers: [FilePath]) throws {
        self.path = path
        self.environment = environment
        self.includers = includers
        for (index, line) in lines.enumerated() {
            let origin = "\(path), line \(index + 1)"
            let entry: ConfigEntry?
            do { entry = try take(line, origin: origin) } catch { throw ConfigurationError("\(origin): \(error)") }
            guard let entry else { continue }
            let isInclude = entry.block == nil && Self.includeNames.contains(entry.name)
            if isInclude { try include(entry) } else { entries.append(entry) }
        }
        if let openBlock { throw openBlock.fault("the block has no closing }") }
    }

    /// Returns the top-level entry that this line completes.
    private mutating func take(_ text: Bytes, origin: String) throws -> ConfigEntry? {
        var line = LineScanner(text)
        guard !line.isFinished else { return nil }
        if line.isAt("}") {
            line.skipMark()
            guard let block = openBlock.take() else { throw ConfigurationError("this } closes no block") }
            try line.finish()
            return block
        }
        var entry = ConfigEntry(name: try line.name(), value: "", origin: origin, folder: path.parent)
        if line.isAt("{") {
            line.skipMark()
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

    private mutating func include(_ entry: ConfigEntry) throws {
        let target = try entry.locatingErrors { try environment.path(entry.value, from: entry.folder) }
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
