import Platform
import Text

/// The name of a folder or an album that says which disc it is: `CD1`, `Live (Disc 2)`, `Side B` or `Bonus Disc`.
struct DiscName {
    private static let wordsForDisc: [Bytes] = ["cd", "disc", "disk", "disque", "side"]
    private static let bonusNames: Set<Bytes> = ["bonus cd", "bonus disc", "bonus disk"]
    private static let bonusNumber: Int = 1000
    /// Each list counts from one.
    private static let numerals: [[Bytes]] = [
        "one two three four five six seven eight nine ten", "i ii iii iv v vi vii viii ix x", "a b c d e f g h",
    ].map { (list: Bytes) in list.pieces(between: " ") }
    /// What starts the quality of a rip, as in `Rumours [CD 16-44]`.
    private static let qualities: [Bytes] = [
        "16-4", "16.4", "16_4", "16bit", "16-bit", "16 bit", "44.1", "192", "256", "320",
    ]
    private static let separators: Bytes = " ([{-_,.:"

    /// What comes before the disc. It may be empty.
    let title: Bytes
    let number: Int

    init?(_ name: Bytes) {
        let lower = name.lowercasedASCII
        for start in lower.array.indices where Self.mayStartWord(in: lower, at: start) {
            for word in Self.wordsForDisc where lower.matches(word, at: start) {
                var title = name.array[..<start]
                while let last = title.last, Self.separators.contains(last) { title.removeLast() }
                let isSetOff = title.isEmpty || title.count < start - 1
                let rest = lower.part(from: start + word.count)
                guard let number = Self.number(in: rest, after: word, isSetOff: isSetOff) else { continue }
                (self.title, self.number) = (Bytes(title), number)
                return
            }
        }
        guard let number = Self.bonusNames.contains(lower) ? Self.bonusNumber : Self.number(ofMedium: name) else {
            return nil
        }
        (title, self.number) = ("", number)
    }

    private static func mayStartWord(in name: Bytes, at offset: Int) -> Bool {
        (name[offset] == "c" || name[offset] == "d" || name[offset] == "s") && !name.byte(at: offset - 1).isLetter
    }

    /// Taggers that name a folder after its medium write two digits, as in `12" Vinyl 02`.
    private static func number(ofMedium name: Bytes) -> Int? {
        guard name.last?.isDigit == true, name.namesDisc,
            let digits = name.array.split(whereSeparator: { !$0.isDigit }).last
        else { return nil }
        let isPlain = digits.count == 1 && name.runsOfLetters.count == 1
        return digits.count == 2 || isPlain ? Bytes(digits).leadingInteger : nil
    }

    /// `isSetOff` tells that more than a space parts the word from the title. Without that, `West Side 2` is no disc.
    private static func number(in rest: Bytes, after word: Bytes, isSetOff: Bool) -> Int? {
        let text = Bytes(rest.array.drop { " -_.#(".utf8.contains($0) })
        let digits = text.array.prefix(while: \.isDigit)
        guard digits.isEmpty else {
            let isYear = digits.count > 3
            let isDisc = !isYear && !qualities.contains(where: text.hasPrefix) && (isSetOff || word != "side")
            return isDisc ? text.leadingInteger : nil
        }
        let numeral = Bytes(text.array.prefix(while: \.isLetter))
        let goesOnInWords = text.part(from: numeral.count).trimmed.first?.isLetter == true
        guard isSetOff, text.count < rest.count, !goesOnInWords else { return nil }
        return numerals.lazy.compactMap { $0.firstIndex(of: numeral) }.first.map { $0 + 1 }
    }
}
