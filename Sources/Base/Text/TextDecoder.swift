import Platform

/// Turns the texts of one file or stream into UTF-8, without guessing.
/// An encoding that is declared is obeyed. Other text that is not UTF-8 is read in the legacy encoding.
public final class TextDecoder {
    private let declared: TextEncoding?
    private var hasReadLegacyText: Bool = false

    public init(declared: TextEncoding? = nil) { self.declared = declared }

    /// For a stream, whose address may end in `#charset=NAME`.
    public convenience init(address: Bytes) {
        self.init(declared: address.fragmentParameter("charset").flatMap(TextEncoding.init(named:)))
    }

    public func decode(_ text: Bytes) -> Bytes {
        // Programs declare UTF-8 whatever they write, so that says no more than the text itself does.
        if let declared, !declared.isUTF8 { return declared.decode(text) }
        guard !text.isValidUTF8 else { return text }
        hasReadLegacyText = true
        return TextEncoding.legacy.decode(text)
    }

    /// Tells the log, once for each file, if the legacy encoding was needed.
    public func reportLegacyText(in file: some CustomStringConvertible) {
        guard exchange(&hasReadLegacyText, with: false) else { return }
        Log.infoOnce("\(file) has text that is not UTF-8; legacy_encoding reads it as \(TextEncoding.legacy.name)")
    }
}
