/// Names joined by slashes, compared byte by byte: a `FilePath` on disk, or a `URI` in the library.
/// Everything here works on the text alone.
public protocol SlashPath: Hashable, Comparable, Sendable, ExpressibleByStringInterpolation, CustomStringConvertible
where StringLiteralType == String, StringInterpolation == Bytes.StringInterpolation {
    var bytes: Bytes { get }
    init(_ bytes: Bytes)
}

extension SlashPath {
    @inlinable public init(stringLiteral text: String) { self.init(Bytes(text)) }
    public init(stringInterpolation: Bytes.StringInterpolation) {
        self.init(Bytes(stringInterpolation: stringInterpolation))
    }

    @inlinable public static func == (left: Self, right: Self) -> Bool { left.bytes == right.bytes }
    @inlinable public static func < (left: Self, right: Self) -> Bool { left.bytes < right.bytes }
    @inlinable public func hash(into hasher: inout Hasher) { bytes.hash(into: &hasher) }

    @inlinable var lastSlash: Int? { bytes.array.lastIndex(of: UInt8(ascii: "/")) }

    @inlinable public var isAbsolute: Bool { bytes.byte(at: 0) == "/" }

    /// The last name.
    @inlinable public var fileName: Bytes { lastSlash.map { bytes.part(from: $0 + 1) } ?? bytes }

    /// The last name's suffix in lower case, without the dot.
    @inlinable public var fileSuffix: Bytes { bytes.fileSuffix }

    /// The parent of a top-level relative name is the empty path.
    @inlinable public var parent: Self { Self(lastSlash.map { bytes.first(max($0, 1)) } ?? Bytes()) }

    /// The path of a name, or of a relative path, inside a folder.
    @inlinable public static func / (folder: Self, name: Bytes) -> Self {
        let start = folder.bytes
        if start.isEmpty { return Self(name) }
        if name.isEmpty { return folder }
        var path = Bytes()
        path.array.reserveCapacity(start.count + name.count + 1)
        path += start
        if start[start.count - 1] != "/" { path.append(UInt8(ascii: "/")) }
        path += name
        return Self(path)
    }

    /// The rest of this path below `folder`: empty for the folder itself, nil for anything outside it.
    @inlinable public func relative(to folder: Self) -> Bytes? {
        let start = folder.bytes
        guard bytes.hasPrefix(start) else { return nil }
        let needsNoSlash = start.isEmpty || start == "/" || bytes.count == start.count
        if needsNoSlash { return bytes.part(from: start.count) }
        return bytes[start.count] == "/" ? bytes.part(from: start.count + 1) : nil
    }

    @inlinable public func isWithin(_ folder: Self) -> Bool { relative(to: folder) != nil }

    /// Whether this is a relative path that cannot leave its folder: it has no empty, `.` or `..` name.
    public var isConfined: Bool {
        func isPlain(_ name: Bytes) -> Bool { !name.isEmpty && name != "." && name != ".." && !name.contains(0) }
        return bytes.isEmpty || bytes.pieces(between: "/").allSatisfy(isPlain)
    }

    /// Without `.`, `..` and doubled slashes. Nil if the path climbs above its start.
    public var normalized: Self? {
        var kept: [Bytes] = []
        for name in bytes.pieces(between: "/") where !name.isEmpty && name != "." {
            if name != ".." {
                kept.append(name)
            } else if kept.isEmpty {
                return nil
            } else {
                kept.removeLast()
            }
        }
        return Self((isAbsolute ? "/" : "") + kept.joined(by: "/"))
    }
}

extension Bytes {
    /// The suffix of a file's name in lower case, without the dot.
    public var fileSuffix: Bytes {
        let lastMark = array.lastIndex { $0 == "." || $0 == "/" }
        guard let lastMark, self[lastMark] == "." else { return Bytes() }
        return part(from: lastMark + 1).lowercasedASCII
    }

    /// A file's name without its suffix.
    public var withoutSuffix: Bytes { fileSuffix.isEmpty ? self : droppingLast(fileSuffix.count + 1) }
}
