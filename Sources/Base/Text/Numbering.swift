import Platform

/// Numbers within names.
extension Bytes {
    private static let paddedDigits: Int = 10
    private static let wordsForDisc: [Bytes] = ["cd", "disc", "disk"]
    /// The last words of MusicBrainz's names for media, which taggers put before a disc's number.
    private static let media: Set<Bytes> = [
        "vinyl", "media", "sacd", "hdcd", "xrcd", "dvd", "audio", "video", "ray", "cassette", "minidisc", "shellac",
        "lp", "cd", "r", "layer", "dualdisc", "medium", "side",
    ]

    /// The text with zeros before its numbers, so that it collates as people count: 2 before 10.
    public var withPaddedNumbers: Bytes {
        var result = Bytes()
        var digits = Bytes()
        func finishNumber() {
            guard !digits.isEmpty else { return }
            result.array += repeatElement(UInt8(ascii: "0"), count: Swift.max(0, Self.paddedDigits - digits.count))
            result += digits
            digits = Bytes()
        }
        for byte in array {
            if byte.isDigit {
                digits.append(byte)
            } else {
                finishNumber()
                result.append(byte)
            }
        }
        finishNumber()
        return result
    }

    /// Where the word starts in a name such as `CD1`, `disk_2` or `Live (Disc 10)`.
    public var offsetOfDiscNumbering: Int? {
        let name = lowercasedASCII
        return name.array.indices.first { name.hasDiscNumbering(at: $0) }
    }

    /// Whether it is the name of a disc's folder, such as `CD1` or `12" Vinyl 02`.
    public var namesDisc: Bool {
        let endsInNumber = last?.isDigit == true
        return offsetOfDiscNumbering == 0 || (endsInNumber && runsOfLetters.last.map(Self.media.contains) == true)
    }

    /// The runs of ASCII letters, in lower case.
    public var runsOfLetters: [Bytes] { lowercasedASCII.array.split { !$0.isLetter }.map { Bytes($0) } }

    /// Whether a word for a disc starts here in a lower-case name, and a number is the next thing after it.
    private func hasDiscNumbering(at start: Int) -> Bool {
        let hasRightInitial = self[start] == "c" || self[start] == "d"
        guard hasRightInitial, !byte(at: start - 1).isLetter else { return false }
        guard let word = Self.wordsForDisc.first(where: { matches($0, at: start) }) else { return false }
        let next = array[(start + word.count)...].first { $0.isLetter || $0.isDigit }
        return next?.isDigit == true
    }
}
