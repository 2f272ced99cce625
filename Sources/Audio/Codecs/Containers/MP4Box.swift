import Platform

/// A named part of an MP4 file, which holds fields or further boxes.
struct MP4Box {
    /// The size of the version and flags that many boxes start with.
    static let versionSize: Int = 4
    /// A header is a size and a name of four bytes each. A long one adds a size of eight bytes.
    private static let headerSize: Int = 8
    private static let longHeaderSize: Int = 16
    private static let nameOffset: Int = 4
    /// The two sizes with a special meaning.
    private static let reachesToEnd: Int = 0
    private static let hasLongHeader: Int = 1

    let name: Bytes
    let source: ByteSource
    let body: Range<Int>

    /// Whether these are the first bytes of an MP4 file.
    static func startsFile(_ opening: Bytes) -> Bool { opening.matches("ftyp", at: nameOffset) }

    /// This box without the version and flags at its start.
    var afterVersion: MP4Box { MP4Box(name: name, source: source, body: body.dropFirst(Self.versionSize)) }

    func content(limit: Int) throws -> Bytes { try source.read(body, limit: limit) }

    /// The first box at a path below this one, such as `udta/meta`.
    func descendant(_ path: Bytes) throws -> MP4Box? {
        try path.pieces(between: "/").reduce(self) { parent, name in try parent?.children().first { $0.name == name } }
    }

    func children() throws -> [MP4Box] {
        var boxes: [MP4Box] = []
        var rest = body
        while rest.count >= Self.headerSize, boxes.count < TagLimits.itemsPerTag {
            let header = try source.read(rest, limit: Self.longHeaderSize)
            let statedSize = header.bigEndian(at: 0, width: 4)
            let name = header.part(from: Self.nameOffset, count: 4)
            let size =
                switch statedSize {
                case Self.reachesToEnd: rest.count
                case Self.hasLongHeader: header.bigEndian(at: 10, width: 6)
                default: statedSize
                }
            guard size >= Self.headerSize else { break }
            let bodyOffset = statedSize == Self.hasLongHeader ? Self.longHeaderSize : Self.headerSize
            boxes.append(MP4Box(name: name, source: source, body: rest.prefix(size).dropFirst(bodyOffset)))
            rest = rest.dropFirst(size)
            // What follows the first fragment is more of the same, and each look costs a remote file a request.
            if name == "moof" { break }
        }
        return boxes
    }
}
