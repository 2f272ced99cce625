import Model
import Platform
import Text

extension ID3v2 {
    /// What the `USLT` and `SYLT` frames hold. `packetLength` gives the time of an MPEG packet, which may be their unit.
    func lyrics(packetLength: () throws -> Double?) throws -> [Lyrics] {
        var found: [Lyrics] = []
        try forEachFrame { frame in
            guard found.count < TagLimits.tagsPerEnd else { return }
            switch frame.id {
            case "USLT", "ULT":
                // The first text is a description.
                if let text = try frame.texts(skipping: Self.languageSize).dropFirst().first {
                    found.append(try Lyrics(text: text))
                }
            case "SYLT", "SLT": found.append(try frame.timedLyrics(packetLength: packetLength))
            default: break
            }
        }
        return found
    }
}

extension ID3Frame {
    /// The fields are the encoding, the language, the unit of time, the kind of text and a description.
    /// Then come pieces of text, each with its time.
    fileprivate func timedLyrics(packetLength: () throws -> Double?) throws -> Lyrics {
        let content = try content(limit: TagLimits.textBytes)
        let countsPackets = content.byte(at: 4) == 1
        // The higher kinds are movements, events, chords and the like.
        let holdsWords = content.byte(at: 5) <= 2
        guard holdsWords, let encoding = Encoding(rawValue: content.byte(at: 0)),
            let secondsPerUnit = countsPackets ? try packetLength() : 0.001,
            let descriptionEnd = encoding.end(ofTextIn: content, from: 6)
        else { return Lyrics() }

        // Some taggers mark the order of bytes in the description alone.
        let isBigEndian = encoding == .utf16BigEndian || content.bigEndian(at: 6, width: 2) == 0xFEFF
        var pieces: [(start: TimeSpan, text: Bytes)] = []
        var offset = descriptionEnd + encoding.unitSize
        while let end = encoding.end(ofTextIn: content, from: offset), end + encoding.unitSize + 4 <= content.count {
            let raw = content.part(from: offset, count: end - offset)
            let text = encoding.unitSize == 2 ? raw.fromUTF16(isBigEndian: isBigEndian) : source.text.decode(raw)
            let units = content.bigEndian(at: end + encoding.unitSize, width: 4)
            pieces.append((.seconds(Double(units) * secondsPerUnit), text.removing(prefix: .byteOrderMark) ?? text))
            offset = end + encoding.unitSize + 4
        }
        return Lyrics(joining: pieces)
    }
}

extension Lyrics {
    /// Each piece is a line, unless some have line breaks: then they are syllables, and the breaks part the lines.
    fileprivate init(joining pieces: [(start: TimeSpan, text: Bytes)]) {
        func isBreak(_ byte: UInt8?) -> Bool { byte == UInt8(ascii: "\n") || byte == UInt8(ascii: "\r") }
        let areSyllables = pieces.contains { isBreak($0.text.first) || isBreak($0.text.last) }
        var lines: [(start: TimeSpan, text: Bytes)] = []
        for piece in pieces {
            let startsLine =
                !areSyllables || lines.isEmpty || isBreak(piece.text.first) || isBreak(lines.last?.text.last)
            if startsLine { lines.append(piece) } else { lines[lines.count - 1].text += piece.text }
        }
        self.init(
            lines: lines.sorted { $0.start < $1.start }.map {
                Line(start: $0.start, text: $0.text.printable(limit: Tags.valueLimit).trimmed)
            })
    }
}
