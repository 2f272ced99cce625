import Platform

/// Random access to a file or to bytes in memory. No offset or length can trap, and neighbouring reads share
/// one system call.
final class ByteSource {
    private static let pageSize: Int = 4096

    let size: Int
    /// The least that a system call fetches.
    var readAhead: Int = pageSize

    private let file: Descriptor?
    /// Kept apart from the window, since parsers come back to the start after a look at the end.
    private let head: Bytes
    private var window: Bytes = Bytes()
    private var windowStart: Int = 0

    init(_ content: Bytes) { (file, size, head) = (nil, content.count, content) }

    init(path: Bytes) throws {
        let opened = try Files.openRegular(path)
        (file, size) = (opened.file, opened.size)
        head = try opened.file.read(at: 0, count: min(opened.size, Self.pageSize))
    }

    /// Those of these bytes that exist.
    func read(at offset: Int, count wanted: Int) throws -> Bytes {
        guard offset >= 0, offset < size, wanted > 0 else { return Bytes() }
        let count = min(wanted, size - offset)
        guard let file, offset + count > head.count else { return head.part(from: offset, count: count) }
        if count > readAhead { return try file.read(at: offset, count: count) }
        if offset < windowStart || offset + count > windowStart + window.count {
            window = try file.read(at: offset, count: min(readAhead, size - offset))
            windowStart = offset
        }
        return window.part(from: offset - windowStart, count: count)
    }

    func read(_ range: Range<Int>, limit: Int) throws -> Bytes {
        try read(at: range.lowerBound, count: min(range.count, limit))
    }

    /// A hash of the range's length and of some bytes from its middle, where songs are least alike.
    func fingerprint(of range: Range<Int>) throws -> StableHash {
        var hash = StableHash(of: try read(range.dropFirst(range.count / 2), limit: 1024))
        hash.add(range.count)
        return hash
    }
}
