import Platform

/// Random access to a file, local or remote, or to bytes in memory. No offset or length can trap, and neighbouring reads share
/// one system call.
final class ByteSource {
    private static let pageSize: Int = 4096

    let size: Int
    /// The least that a system call fetches.
    var readAhead: Int = pageSize

    private let fetch: ((_ offset: Int, _ count: Int) throws -> Bytes)?
    /// Kept apart from the window, since parsers come back to the start after a look at the end.
    private let head: Bytes
    private var window: Bytes = Bytes()
    private var windowStart: Int = 0

    init(_ content: Bytes) { (fetch, size, head) = (nil, content.count, content) }

    init(size: Int, fetch: @escaping (_ offset: Int, _ count: Int) throws -> Bytes) throws {
        (self.fetch, self.size, head) = (fetch, size, try fetch(0, min(size, Self.pageSize)))
    }

    convenience init(path: FilePath) throws {
        let (file, size) = try Files.openRegular(path)
        try self.init(size: size) { try file.read(at: $0, count: $1) }
    }

    /// Those of these bytes that exist.
    func read(at offset: Int, count wanted: Int) throws -> Bytes {
        guard offset >= 0, offset < size, wanted > 0 else { return Bytes() }
        let count = min(wanted, size - offset)
        guard let fetch, offset + count > head.count else { return head.part(from: offset, count: count) }
        if offset < windowStart || offset + count > windowStart + window.count {
            // Nothing is fetched twice, since a step back costs a remote file a new request.
            let known = offset < head.count ? head.part(from: offset) : window.part(from: offset - windowStart)
            let rest = try fetch(offset + known.count, min(max(count, readAhead), size - offset) - known.count)
            if count > readAhead { return known + rest }
            window = known + rest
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
