import Platform
import Text

/// Texts in the form in which they are searched by words.
///
/// Each word gives its parts and, where there are several, itself without its punctuation. A space follows each token.
public struct Tokens: Sendable {
    /// How much of a hash a whole-field token keeps: these many bits fit in eight digits of base 36.
    private static let hashBits: Int = 41
    private static let digits: Bytes = "0123456789abcdefghijklmnopqrstuvwxyz"
    /// No real word starts with this.
    private static let wholeFieldMark: Bytes = "§"
    private static let usualLength: Int = 64

    public private(set) var text: Bytes = Bytes()
    /// The latest text, folded and with nothing between its words.
    public private(set) var letters: Bytes = Bytes()

    public init() {
        text.array.reserveCapacity(Self.usualLength)
        letters.array.reserveCapacity(Self.usualLength)
    }

    public init(of text: Bytes) {
        self.init()
        add(text)
    }

    public var count: Int { text.array.count { $0 == " " } }

    /// Whether a token starts with the word, or tokens in a row spell its parts.
    public func haveStart(of word: Word) -> Bool {
        func startsAToken(_ start: Bytes) -> Bool { text.hasPrefix(start) || text.includes(" " + start) }
        return startsAToken(word.joined) || (word.parts.count > 1 && startsAToken(word.parts.joined(by: " ")))
    }

    /// Empties `text` and returns it.
    public mutating func take() -> Bytes {
        defer { text.array.removeAll(keepingCapacity: true) }
        return Bytes(text.array.span)
    }

    public mutating func add(_ text: Bytes) {
        let array = text.array
        add(array.span)
    }

    public mutating func add(_ text: Span<UInt8>) {
        var allBits: UInt8 = 0
        for index in text.indices { allBits |= text[index] }
        if allBits < 0x80 { add(ascii: text) } else { add(Word.split(Bytes(text))) }
    }

    public mutating func add(_ words: [Word]) {
        letters.array.removeAll(keepingCapacity: true)
        for word in words {
            let start = letters.count
            for part in word.parts {
                letters += part
                addToken(lettersFrom: letters.count - part.count)
            }
            if word.parts.count > 1 && !word.isUnspaced { addToken(lettersFrom: start) }
        }
    }

    /// Adds one token that stands for the whole of the latest text, however it is punctuated.
    public mutating func addWholeField() {
        text += Self.wholeFieldMark
        var rest = Int(UInt(bitPattern: StableHash(of: letters).value) >> (UInt.bitWidth - Self.hashBits))
        repeat {
            text.append(Self.digits[rest % Self.digits.count])
            rest /= Self.digits.count
        } while rest > 0
        text.append(UInt8(ascii: " "))
    }

    /// Does what `Word.split` and `add` would, without an allocation for each word.
    private mutating func add(ascii: Span<UInt8>) {
        letters.array.removeAll(keepingCapacity: true)
        var wordStart = 0
        var partStart = 0
        var partCount = 0
        for index in 0...ascii.count {
            let byte = index < ascii.count ? ascii[index] : 0
            if byte.isLetter || byte.isDigit {
                letters.append(byte.lowercasedASCII)
                continue
            }
            if partStart < letters.count {
                addToken(lettersFrom: partStart)
                partStart = letters.count
                partCount += 1
            }
            let endsWord = byte <= UInt8(ascii: " ")
            guard endsWord else { continue }
            if partCount > 1 { addToken(lettersFrom: wordStart) }
            wordStart = letters.count
            partCount = 0
        }
    }

    private mutating func addToken(lettersFrom start: Int) {
        let array = letters.array
        text.append(array.span.extracting(start...))
        text.append(UInt8(ascii: " "))
    }
}
