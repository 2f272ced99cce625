import Model
import Platform

/// The structure of an ID3v2.2, 2.3 or 2.4 tag: where it ends and which frames it has.
struct ID3v2 {
    /// What a frame's flags say about how its content is stored.
    private struct FrameLayout {
        let prefixLength: Int
        let isUnsynchronised: Bool
    }

    /// The header is a mark, the version in two bytes, the flags and the body's size. A footer is laid out alike.
    private static let headerSize: Int = 10
    private static let versionOffset: Int = 3
    private static let flagsOffset: Int = 5
    private static let sizeOffset: Int = 6
    private static let headerMagic: Bytes = "ID3"
    private static let footerMagic: Bytes = "3DI"
    /// A frame's header is an id and a size of four bytes each, and two of flags. In version 2.2 the id and the size
    /// have three bytes, and there are no flags.
    private static let frameSizeOffset: Int = 4
    private static let frameFlagsOffset: Int = 9

    let start: Int
    let end: Int
    private let source: ByteSource
    /// The second number of the version: 4 for ID3v2.4.
    private let version: UInt8
    /// Whether a zero was put after each 0xFF, so that nothing in the tag looks like MPEG audio.
    private let isUnsynchronised: Bool
    private let hasExtendedHeader: Bool
    private let body: Range<Int>

    init?(in source: ByteSource, at start: Int) throws {
        let header = try source.read(at: start, count: Self.headerSize)
        guard header.count == Self.headerSize, header.hasPrefix(Self.headerMagic) else { return nil }
        self.source = source
        self.start = start
        version = header[Self.versionOffset]
        let flags = header[Self.flagsOffset]
        isUnsynchronised = flags.hasBit(7)
        hasExtendedHeader = flags.hasBit(6)
        let hasFooter = version == 4 && flags.hasBit(4)
        let bodyStart = start + Self.headerSize
        body = (bodyStart..<max(source.size, bodyStart)).prefix(header.syncSafe(at: Self.sizeOffset))
        end = min(source.size, body.upperBound + (hasFooter ? Self.headerSize : 0))
    }

    /// The size of the tag that these bytes start, or nil if they start none.
    static func size(ofTagStarting header: Bytes) -> Int? {
        header.hasPrefix(headerMagic) ? headerSize + header.syncSafe(at: sizeOffset) : nil
    }

    /// A tag after the audio, found by its footer.
    init?(in source: ByteSource, endingAt end: Int) throws {
        let footer = try source.read(at: end - Self.headerSize, count: Self.headerSize)
        guard footer.hasPrefix(Self.footerMagic) else { return nil }
        try self.init(in: source, at: end - 2 * Self.headerSize - footer.syncSafe(at: Self.sizeOffset))
    }

    /// Visits the frames in order. It leaves out compressed and encrypted ones, and stops at padding or damage.
    func forEachFrame(_ visit: (ID3Frame) throws -> Void) throws {
        guard let (source, frames) = try frameArea() else { return }
        let frameHeaderSize = version == 2 ? 6 : 10
        var rest = frames
        for _ in 0..<TagLimits.itemsPerTag {
            let header = try source.read(rest, limit: frameHeaderSize)
            guard header.count == frameHeaderSize, header.startsWithFrameID else { return }
            rest = rest.dropFirst(frameHeaderSize)
            let size = try frameSize(header, before: rest, in: source)
            guard size <= rest.count else { return }
            if let layout = layout(ofFrameWithFlags: header.byte(at: Self.frameFlagsOffset)) {
                // Some taggers pad the short names of version 2.2 to four bytes.
                let hasShortID = version == 2 || header[3] <= UInt8(ascii: " ")
                try visit(
                    ID3Frame(
                        id: header.first(hasShortID ? 3 : 4), source: source, range: rest.prefix(size),
                        isUnsynchronised: layout.isUnsynchronised, prefixLength: layout.prefixLength))
            }
            rest = rest.dropFirst(size)
        }
    }

    /// Where the frames can be read. Nil for a tag of a kind that is not understood.
    private func frameArea() throws -> (source: ByteSource, range: Range<Int>)? {
        guard (2...4).contains(version) else { return nil }
        var source = source
        var range = body
        if isUnsynchronised, version < 4 {
            // Before version 2.4 the scheme covers the frame headers too.
            source = ByteSource(try source.read(body, limit: Picture.sizeLimit).resynchronised, text: source.text)
            range = 0..<source.size
        }
        if hasExtendedHeader {
            // In version 2.2 that flag means compression.
            guard version > 2 else { return nil }
            range = range.dropFirst(extendedHeaderSize(try source.read(range, limit: 4)))
        }
        return (source, range)
    }

    /// The size of the extended header, from its first four bytes. Some taggers set the flag and write no such header.
    private func extendedHeaderSize(_ sizeField: Bytes) -> Int {
        if sizeField.startsWithFrameID { return 0 }
        // In version 2.3 the size does not count its own four bytes.
        return version == 3 ? 4 + sizeField.bigEndian(at: 0, width: 4) : sizeField.syncSafe(at: 0)
    }

    /// Nil for a compressed or encrypted frame.
    private func layout(ofFrameWithFlags flags: UInt8) -> FrameLayout? {
        let isVersion4 = version == 4
        let isCompressed = flags.hasBit(isVersion4 ? 3 : 7)
        let isEncrypted = flags.hasBit(isVersion4 ? 2 : 6)
        guard !isCompressed, !isEncrypted else { return nil }
        let hasGroupByte = flags.hasBit(isVersion4 ? 6 : 5)
        let hasLengthField = isVersion4 && flags.hasBit(0)
        return FrameLayout(
            prefixLength: (hasGroupByte ? 1 : 0) + (hasLengthField ? 4 : 0),
            isUnsynchronised: isVersion4 && (isUnsynchronised || flags.hasBit(1)))
    }

    /// The size of a frame's content, which is a plain number before version 2.4 and sync-safe in it.
    /// iTunes long wrote plain sizes there too, so the reading that leads to a frame wins.
    private func frameSize(_ header: Bytes, before rest: Range<Int>, in source: ByteSource) throws -> Int {
        if version == 2 { return header.bigEndian(at: 3, width: 3) }
        let plain = header.bigEndian(at: Self.frameSizeOffset, width: 4)
        let syncSafe = header.syncSafe(at: Self.frameSizeOffset)
        let cannotBeSyncSafe = plain & 0x8080_8080 != 0
        if version == 3 || plain == syncSafe || cannotBeSyncSafe { return plain }

        func leadsToFrameOrPadding(_ size: Int) throws -> Bool {
            guard size <= rest.count else { return false }
            let next = try source.read(rest.dropFirst(size), limit: Self.headerSize)
            let isPadding = next.allSatisfy { $0 == 0 }
            let isFrame = next.startsWithFrameID && next.syncSafe(at: Self.frameSizeOffset) <= rest.count - size
            return isPadding || isFrame
        }
        let onlyPlainFits = try !leadsToFrameOrPadding(syncSafe) && leadsToFrameOrPadding(plain)
        return onlyPlainFits ? plain : syncSafe
    }
}

extension Bytes {
    /// The number in four bytes of seven bits each.
    fileprivate func syncSafe(at offset: Int) -> Int {
        (0..<4).reduce(0) { $0 << 7 | Int(byte(at: offset + $1) & 0x7F) }
    }

    /// Whether the first three bytes are capitals or digits.
    fileprivate var startsWithFrameID: Bool {
        (0..<3).allSatisfy { byte(at: $0).isDigit || (UInt8(ascii: "A")...UInt8(ascii: "Z")).contains(byte(at: $0)) }
    }
}
