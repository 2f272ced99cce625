import Model
import Platform
import Text

/// One item of an ID3v2 tag. Its content is read only when asked for.
struct ID3Frame {
    /// The encodings that a frame's first byte can name.
    enum Encoding: UInt8 {
        case latin1, utf16, utf16BigEndian, utf8

        var unitSize: Int { self == .utf16 || self == .utf16BigEndian ? 2 : 1 }

        /// Where the zero is that ends a text.
        func end(ofTextIn content: Bytes, from start: Int) -> Int? {
            stride(from: start, to: content.count, by: unitSize).first {
                content.bigEndian(at: $0, width: unitSize) == 0
            }
        }
    }

    /// Three characters in version 2.2, and four since.
    let id: Bytes
    let source: ByteSource
    let range: Range<Int>
    let isUnsynchronised: Bool
    /// The length of the fields that flags put before the content.
    let prefixLength: Int

    func content(limit: Int) throws -> Bytes {
        guard isUnsynchronised else { return try source.read(range.dropFirst(prefixLength), limit: limit) }
        return try source.read(range, limit: limit).resynchronised.part(from: prefixLength)
    }

    /// The zero-separated strings that follow the encoding and `skipped` more bytes, in UTF-8.
    func texts(skipping skipped: Int = 0) throws -> [Bytes] {
        let content = try content(limit: TagLimits.textBytes)
        guard let encoding = Encoding(rawValue: content.byte(at: 0)) else { return [] }
        var text = content.part(from: 1 + skipped)
        if encoding.unitSize == 2 { text = text.fromUTF16(isBigEndian: encoding == .utf16BigEndian) }
        var values = text.pieces(between: "\0")
        for index in values.indices {
            // Taggers declare Latin-1 whatever they write, since it is the only choice of one byte.
            let value = source.text.decode(values[index])
            values[index] = (value.removing(prefix: .byteOrderMark) ?? value).trimmed
        }
        return values
    }

    /// What an `RVA2` frame says of all channels together. After its name come groups of four fields: the kind of
    /// channel, the gain in 512ths of a dB, the number of bits in the peak, and the peak.
    func masterVolume() throws -> (name: Bytes, decibels: Double, peak: Double?)? {
        let masterChannel: UInt8 = 1
        guard let (name, groups) = try content(limit: TagLimits.keyBytes).cut(at: "\0") else { return nil }
        var offset = 0
        while offset + 4 <= groups.count {
            let bits = Int(groups[offset + 3])
            let width = (bits + 7) / 8
            if groups[offset] == masterChannel {
                let gain = Int16(truncatingIfNeeded: groups.bigEndian(at: offset + 1, width: 2))
                let peak = (1...32).contains(bits) ? groups.bigEndian(at: offset + 4, width: width) : 0
                return (name, Double(gain) / 512, peak > 0 ? Double(peak) / Double(1 << (bits - 1)) : nil)
            }
            offset += 4 + width
        }
        return nil
    }

    /// The picture in a frame whose fields are the encoding, the image type, the kind, a description and the data.
    /// The type has three letters in version 2.2, and ends in a zero since.
    func picture() throws -> EmbeddedPicture? {
        let content = try content(limit: Picture.sizeLimit)
        let typeStart = 1
        let hasShortType = id.count == 3
        guard let encoding = Encoding(rawValue: content.byte(at: 0)),
            let typeEnd = hasShortType ? typeStart + 3 : content.offset(of: "\0", from: typeStart)
        else { return nil }
        let kindOffset = hasShortType ? typeEnd : typeEnd + 1
        guard let descriptionEnd = encoding.end(ofTextIn: content, from: kindOffset + 1) else { return nil }
        return EmbeddedPicture(
            data: content.part(from: descriptionEnd + encoding.unitSize),
            declaredType: content.part(from: typeStart, count: typeEnd - typeStart),
            isFrontCover: content.byte(at: kindOffset) == EmbeddedPicture.frontCoverKind)
    }
}

extension Bytes {
    /// The bytes without the zero that ID3's unsynchronisation puts after 0xFF.
    var resynchronised: Bytes {
        var previous: UInt8 = 0
        return Bytes(
            array.filter { byte in
                let wasInserted = previous == 0xFF && byte == 0
                previous = byte
                return !wasInserted
            })
    }
}
