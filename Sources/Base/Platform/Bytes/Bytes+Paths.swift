extension Bytes {
    private var lastSlash: Int? { array.lastIndex(of: UInt8(ascii: "/")) }

    public var isAbsolutePath: Bool { byte(at: 0) == "/" }
    public var fileName: Bytes { lastSlash.map { part(from: $0 + 1) } ?? self }

    /// The parent of a top-level relative name is the empty path.
    public var parent: Bytes { lastSlash.map { first(Swift.max($0, 1)) } ?? Bytes() }

    /// In lower case, without the dot.
    public var fileSuffix: Bytes {
        guard let dot = array.lastIndex(of: UInt8(ascii: ".")), dot > (lastSlash ?? -1) else { return Bytes() }
        return part(from: dot + 1).lowercasedASCII
    }

    public var withoutSuffix: Bytes { fileSuffix.isEmpty ? self : droppingLast(fileSuffix.count + 1) }

    public static func / (folder: Bytes, name: Bytes) -> Bytes {
        if folder.isEmpty || name.isEmpty { return folder.isEmpty ? name : folder }
        var path = Bytes()
        path.array.reserveCapacity(folder.count + name.count + 1)
        path += folder
        if folder.byte(at: folder.count - 1) != "/" { path.append(UInt8(ascii: "/")) }
        path += name
        return path
    }

    /// The rest of this path below `folder`: empty for the folder itself, nil for anything outside it.
    public func relative(to folder: Bytes) -> Bytes? {
        guard hasPrefix(folder) else { return nil }
        if folder.isEmpty || count == folder.count || folder == "/" { return part(from: folder.count) }
        return self[folder.count] == "/" ? part(from: folder.count + 1) : nil
    }

    public func isWithin(_ folder: Bytes) -> Bool { relative(to: folder) != nil }

    /// Whether this is a relative path that cannot leave its folder: no empty, `.` or `..` component.
    public var isConfinedPath: Bool {
        isEmpty || pieces(between: "/").allSatisfy { !$0.isEmpty && $0 != "." && $0 != ".." && !$0.contains(0) }
    }

    /// Resolves `.`, `..` and doubled slashes by text alone. Nil if the path climbs above its start.
    public var normalizedPath: Bytes? {
        var kept: [Bytes] = []
        for component in pieces(between: "/") where !component.isEmpty && component != "." {
            if component != ".." {
                kept.append(component)
            } else if kept.popLast() == nil {
                return nil
            }
        }
        return (isAbsolutePath ? "/" : "") + kept.joined(by: "/")
    }

    /// The lower-case scheme of `scheme://rest`.
    public var urlScheme: Bytes? {
        guard let end = offset(of: "://"), end > 0, self[0].isLetter else { return nil }
        let scheme = first(end)
        let isValid = scheme.allSatisfy { $0.isLetter || $0.isDigit || $0 == "+" || $0 == "-" || $0 == "." }
        return isValid ? scheme.lowercasedASCII : nil
    }

    public var percentDecoded: Bytes {
        var decoded = Bytes()
        var index = 0
        while index < count {
            if self[index] == "%", index + 2 < count, self[index + 1] >= 0x30,
                let byte = UInt8(part(from: index + 1, count: 2).text, radix: 16)
            {
                decoded.append(byte)
                index += 3
            } else {
                decoded.append(self[index])
                index += 1
            }
        }
        return decoded
    }

    /// Encodes all but slashes and the characters that no URL reserves.
    public var percentEncoded: Bytes {
        let plain: Bytes = "/-._~"
        return reduce(into: Bytes()) { encoded, byte in
            if byte.isLetter || byte.isDigit || plain.contains(byte) {
                encoded.append(byte)
            } else {
                encoded += "%\(byte < 16 ? "0" : "")\(String(byte, radix: 16, uppercase: true))"
            }
        }
    }
}

extension Bytes {
    /// A URL as it may be shown to others.
    public var withoutCredentials: Bytes {
        guard let start = urlScheme.map({ $0.count + 3 }),
            let at = array[start...].prefix(while: { $0 != "/" }).lastIndex(of: UInt8(ascii: "@"))
        else { return self }
        return first(start) + part(from: at + 1)
    }
}
