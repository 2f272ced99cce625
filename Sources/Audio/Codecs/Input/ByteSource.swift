import Platform
import Text

/// Random access to a file, local or remote, or to bytes in memory. No offset or length can trap, and neighbouring
/// reads share one system call.
final class ByteSource {
    private static let pageSize: Int = 4096
    private static let sequentialReadAhead: Int = 64 << 10
    /// How many bytes `sampledHash` takes. Stored audio hashes depend on it.
    private static let hashedBytes: Int = 1024

    let size: Int
    /// Reads the texts in it.
    let text: TextDecoder

    /// Nil if all is in memory.
    private let fetch: ((_ offset: Int, _ count: Int) throws -> Bytes)?
    /// The least that a system call fetches.
    private var readAhead: Int = pageSize
    /// The first bytes. They are kept apart from the window, since parsers come back to them after a look at the end.
    private let head: Bytes
    /// The bytes that were fetched last.
    private var window: Bytes = Bytes()
    private var windowStart: Int = 0

    init(_ content: Bytes, text: TextDecoder = TextDecoder()) {
        size = content.count
        self.text = text
        fetch = nil
        head = content
    }

    init(size: Int, text: TextDecoder = TextDecoder(), fetch: @escaping (_ offset: Int, _ count: Int) throws -> Bytes)
        throws
    {
        self.size = size
        self.text = text
        self.fetch = fetch
        head = try fetch(0, min(size, Self.pageSize))
    }

    convenience init(path: FilePath) throws {
        let (file, size) = try Files.openRegular(path)
        try self.init(size: size) { try file.read(at: $0, count: $1) }
    }

    /// The same content, with these bytes in place of those at their offsets.
    func replacing(_ patches: [Int: Bytes]) throws -> ByteSource {
        try ByteSource(size: size, text: text) { offset, count in
            var bytes = try self.read(at: offset, count: count)
            for (start, patch) in patches {
                for index in patch.indices where bytes.indices.contains(start + index - offset) {
                    bytes[start + index - offset] = patch[index]
                }
            }
            return bytes
        }
    }

    /// Fetches more at a time from now on, for a reader that goes through all of the file.
    func expectSequentialReads() { readAhead = Self.sequentialReadAhead }

    /// The bytes at an offset, or as many of them as exist.
    func read(at offset: Int, count wanted: Int) throws -> Bytes {
        guard offset >= 0, offset < size, wanted > 0 else { return Bytes() }
        let count = min(wanted, size - offset)
        guard let fetch, offset + count > head.count else { return head.part(from: offset, count: count) }
        let isInWindow = offset >= windowStart && offset + count <= windowStart + window.count
        if !isInWindow {
            // Nothing is fetched twice, since a step back costs a remote file a new request.
            let known = offset < head.count ? head.part(from: offset) : window.part(from: offset - windowStart)
            let newWindowSize = min(max(count, readAhead), size - offset)
            let rest = try fetch(offset + known.count, newWindowSize - known.count)
            let isTooLargeToKeep = count > readAhead
            if isTooLargeToKeep { return known + rest }
            window = known + rest
            windowStart = offset
        }
        return window.part(from: offset - windowStart, count: count)
    }

    /// The start of a range: at most `limit` bytes.
    func read(_ range: Range<Int>, limit: Int) throws -> Bytes {
        try read(at: range.lowerBound, count: min(range.count, limit))
    }

    func readText(_ range: Range<Int>) throws -> Bytes { text.decode(try read(range, limit: TagLimits.textBytes)) }

    func matches(_ mark: Bytes, at offset: Int) throws -> Bool { try read(at: offset, count: mark.count) == mark }

    /// A hash of the range's length and of some bytes from its middle, where songs are least alike.
    func sampledHash(of range: Range<Int>) throws -> StableHash {
        var hash = StableHash(of: try read(range.dropFirst(range.count / 2), limit: Self.hashedBytes))
        hash.add(range.count)
        return hash
    }
}
