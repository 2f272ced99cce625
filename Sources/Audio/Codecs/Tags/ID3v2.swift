import Model
import Platform

/// The structure of an ID3v2.2, 2.3 or 2.4 tag: where it ends and which frames it has.
struct ID3v2 {
    struct Frame {
        /// Three characters in version 2.2, and four since.
        let id: Bytes
        fileprivate let source: ByteSource
        fileprivate let range: Range<Int>
        fileprivate let isUnsynchronised: Bool
        /// The length of the fields that flags put before the content.
        fileprivate let prefixLength: Int

        var size: Int { range.count }

        func content(limit: Int) throws -> Bytes {
            guard isUnsynchronised else { return try source.read(range.dropFirst(prefixLength), limit: limit) }
            return try source.read(range, limit: limit).resynchronised.part(from: prefixLength)
        }
    }

    private static let headerSize: Int = 10
    private static let headerMagic: Bytes = "ID3"
    private static let footerMagic: Bytes = "3DI"

    let start: Int
    let end: Int
    private let source: ByteSource
    private let version: UInt8
    private let flags: UInt8
    private let body: Range<Int>

    init?(in source: ByteSource, at start: Int) throws {
        let header = try source.read(at: start, count: Self.headerSize)
        guard header.count == Self.headerSize, header.hasPrefix(Self.headerMagic) else { return nil }
        (self.source, self.start, version, flags) = (source, start, header[3], header[5])
        body = (start + Self.headerSize..<max(source.size, start + Self.headerSize)).prefix(header.syncSafe(at: 6))
        let hasFooter = version == 4 && flags & 0x10 != 0
        end = min(source.size, body.upperBound + (hasFooter ? Self.headerSize : 0))
    }

    /// A tag after the audio, found by its footer.
    init?(in source: ByteSource, endingAt end: Int) throws {
        let footer = try source.read(at: end - Self.headerSize, count: Self.headerSize)
        guard footer.hasPrefix(Self.footerMagic) else { return nil }
        try self.init(in: source, at: end - 2 * Self.headerSize - footer.syncSafe(at: 6))
    }

    /// Leaves out compressed and encrypted frames, and stops at padding or damage.
    func forEachFrame(_ visit: (Frame) throws -> Void) throws {
        guard (2...4).contains(version) else { return }
        var (source, rest) = (source, body)
        let isUnsynchronised = flags & 0x80 != 0
        if isUnsynchronised, version < 4 {
            // Before version 2.4 the scheme covers the frame headers too.
            source = ByteSource(try source.read(body, limit: Picture.sizeLimit).resynchronised)
            rest = 0..<source.size
        }
        if flags & 0x40 != 0 {
            guard version > 2 else { return }
            rest = rest.dropFirst(extendedHeaderSize(try source.read(rest, limit: 4)))
        }
        let headerSize = version == 2 ? 6 : 10
        for _ in 0..<TagLimits.itemsPerTag {
            let header = try source.read(rest, limit: headerSize)
            guard header.count == headerSize, header.startsWithFrameID else { return }
            rest = rest.dropFirst(headerSize)
            let size = try frameSize(header, before: rest, in: source)
            guard size <= rest.count else { return }
            if let layout = layout(ofFrameWithFlags: header.byte(at: 9)) {
                // Some taggers pad the short names of version 2.2 to four bytes.
                let id = header.first(version == 2 || header[3] <= 0x20 ? 3 : 4)
                try visit(
                    Frame(
                        id: id, source: source, range: rest.prefix(size),
                        isUnsynchronised: version == 4 && (isUnsynchronised || layout.isUnsynchronised),
                        prefixLength: layout.prefixLength))
            }
            rest = rest.dropFirst(size)
        }
    }

    /// Some taggers set the flag and write no such header.
    private func extendedHeaderSize(_ start: Bytes) -> Int {
        if start.startsWithFrameID { return 0 }
        return version == 3 ? 4 + start.bigEndian(at: 0, width: 4) : start.syncSafe(at: 0)
    }

    /// Nil for a compressed or encrypted frame.
    private func layout(ofFrameWithFlags flags: UInt8) -> (prefixLength: Int, isUnsynchronised: Bool)? {
        if version < 4 { return flags & 0xC0 == 0 ? (flags & 0x20 != 0 ? 1 : 0, false) : nil }
        let (groupLength, sizeLength) = (flags & 0x40 != 0 ? 1 : 0, flags & 0x01 != 0 ? 4 : 0)
        return flags & 0x0C == 0 ? (groupLength + sizeLength, flags & 0x02 != 0) : nil
    }

    /// iTunes long wrote plain sizes into version 2.4, so there the reading that leads to a frame wins.
    private func frameSize(_ header: Bytes, before rest: Range<Int>, in source: ByteSource) throws -> Int {
        if version == 2 { return header.bigEndian(at: 3, width: 3) }
        let (plain, syncSafe) = (header.bigEndian(at: 4, width: 4), header.syncSafe(at: 4))
        if version == 3 || plain == syncSafe || plain & 0x8080_8080 != 0 { return plain }
        func leadsToFrameOrPadding(_ size: Int) throws -> Bool {
            let next = try source.read(rest.dropFirst(size), limit: Self.headerSize)
            guard size <= rest.count else { return false }
            return next.allSatisfy { $0 == 0 } || (next.startsWithFrameID && next.syncSafe(at: 4) <= rest.count - size)
        }
        return try !leadsToFrameOrPadding(syncSafe) && leadsToFrameOrPadding(plain) ? plain : syncSafe
    }
}

extension Bytes {
    /// Four bytes of seven bits each.
    fileprivate func syncSafe(at offset: Int) -> Int {
        (0..<4).reduce(0) { $0 << 7 | Int(byte(at: offset + $1) & 0x7F) }
    }

    fileprivate var startsWithFrameID: Bool {
        (0..<3).allSatisfy { byte(at: $0).isDigit || (0x41...0x5A).contains(byte(at: $0)) }
    }

    /// Without the zero that unsynchronisation puts after 0xFF.
    fileprivate var resynchronised: Bytes {
        var previous: UInt8 = 0
        return Bytes(
            array.filter { byte in
                defer { previous = byte }
                return byte != 0 || previous != 0xFF
            })
    }
}
