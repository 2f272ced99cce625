import Model
import Platform
import Text

/// An M3U file that can be edited without disturbing the lines that the edit does not touch.
public struct M3UDocument: Sendable {
    private static let extendedMark: Bytes = "#EXTM3U"

    public var entries: [M3UEntry] = []
    /// The lines above the first entry that do not describe it. Here, as below, each line ends in a line feed.
    private var header: Bytes = Bytes()
    /// The lines below the last entry.
    private var footer: Bytes = Bytes()
    private var usesCRLF: Bool = false
    private var hasByteOrderMark: Bool = false

    /// The encoding that the file declares.
    public private(set) var encoding: TextEncoding?
    /// Whether any of it is not UTF-8.
    private var hasLegacyText: Bool = false

    public init(usesCRLF: Bool = false) { self.usesCRLF = usesCRLF }

    /// Refuses a file with more than `limit` entries.
    public init(_ content: Bytes, limit: Int = PlaylistFormat.usualEntryLimit) throws(Failure) {
        usesCRLF = content.prefix { $0 != "\n" }.contains(UInt8(ascii: "\r"))
        // UTF-16 is written back as UTF-8, which Windows programs recognise only by its mark.
        hasByteOrderMark = content.hasPrefix(.byteOrderMark) || content.startsAsUTF16
        encoding = PlaylistFile.declaredCharset(of: content).flatMap(TextEncoding.init(named:))
        hasLegacyText = !hasByteOrderMark && !content.isValidUTF8
        for line in content.textLines {
            if M3UEntry.namesSong(line) {
                guard entries.count < limit else { throw .playlistTooLong(limit: limit) }
                entries.append(M3UEntry(notes: exchange(&footer, with: Bytes()), line: line))
            } else if entries.isEmpty && footer.isEmpty && !M3UEntry.describesSong(line) {
                header.append(line: line)
            } else {
                footer.append(line: line)
            }
        }
    }

    /// A location in the file's own encoding, if that has its characters and it reads back the same.
    public func spelling(of location: Bytes) -> Bytes {
        guard let encoded = (encoding ?? (hasLegacyText ? .legacy : nil))?.encode(location) else { return location }
        return TextDecoder(declared: encoding).decode(encoded) == location ? encoded : location
    }

    /// The file as it is to be written.
    public var content: Bytes {
        var text = header
        // Other programs, MPD among them, read an entry's name only in a file that starts with this line.
        if !header.includes(Self.extendedMark), entries.contains(where: \.isNewlyNamed) {
            text = Self.extendedMark + "\n" + header
        }
        for entry in entries {
            text += entry.notes
            text.append(line: entry.line)
        }
        text += footer
        if usesCRLF { text = text.withCRLF }
        // Without a mark, the zeros that another program's crash has left could make the file read as UTF-16.
        let needsMark = hasByteOrderMark || text.startsAsUTF16
        return needsMark ? .byteOrderMark + text : text
    }
}

extension Bytes {
    mutating func append(line: Bytes) {
        self += line
        append(UInt8(ascii: "\n"))
    }

    fileprivate var withCRLF: Bytes {
        var text = Bytes()
        for byte in array {
            if byte == "\n" { text.append(UInt8(ascii: "\r")) }
            text.append(byte)
        }
        return text
    }
}
