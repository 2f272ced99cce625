import CExpat
import Platform

/// Reports the elements and text of an XML document, through libexpat. It opens no other file or address.
///
/// A small document must not cost much time or memory. So it may declare no entities or default attributes, and its
/// depth is limited.
final class XMLParser {
    /// What the parser has come to.
    enum Event {
        /// An element begins. Names are in lower case and without a prefix, which many files do not declare.
        case start(Bytes, attributes: [(name: Bytes, value: Bytes)])
        /// A piece of text, with its references replaced.
        case text(Bytes)
        case end
    }

    /// Where and why a document cannot be read any further.
    struct Fault {
        let offset: Int
        let cause: String
        /// Whether it has passed a limit, as opposed to being malformed.
        let isRefusal: Bool

        func description(in document: Bytes) -> String {
            "line \(document.first(offset).count { $0 == "\n" } + 1): \(cause)"
        }
    }

    private static let depthLimit: Int = 100
    /// libexpat copies what it is given, so an early fault would cost as much as the whole document.
    private static let firstPieceSize: Int = 1024

    private let expat: XML_Parser
    private let handle: (Event) -> Void
    private var depth: Int = 0
    /// Why a callback has stopped the parser.
    private var refusal: String?

    /// Reads `prefix` and then the document from `start` on, as UTF-8 whatever it declares.
    static func parse(_ document: Bytes, from start: Int, after prefix: Bytes, handle: (Event) -> Void) -> Fault? {
        guard let expat = XML_ParserCreate("UTF-8") else {
            return Fault(offset: start, cause: "out of memory", isRefusal: true)
        }
        defer { XML_ParserFree(expat) }
        return withoutActuallyEscaping(handle) { handle in
            let parser = XMLParser(expat, handle: handle)
            defer { withExtendedLifetime(parser) {} }
            guard !parser.read(document, from: start, after: prefix) else { return nil }
            return Fault(
                offset: start + Int(XML_GetCurrentByteIndex(expat)) - prefix.count,
                cause: parser.refusal ?? String(cString: XML_ErrorString(XML_GetErrorCode(expat))),
                isRefusal: parser.refusal != nil)
        }
    }

    private init(_ expat: XML_Parser, handle: @escaping (Event) -> Void) {
        self.expat = expat
        self.handle = handle
        XML_SetUserData(expat, Unmanaged.passUnretained(self).toOpaque())
        XML_SetStartElementHandler(expat) { context, name, attributes in
            if let name, let attributes { owner(context)?.startElement(named: name, attributes: attributes) }
        }
        XML_SetEndElementHandler(expat) { context, _ in owner(context)?.endElement() }
        XML_SetCharacterDataHandler(expat) { context, text, length in
            owner(context)?.handle(.text(Bytes(Array(UnsafeRawBufferPointer(start: text, count: Int(length))))))
        }
        XML_SetStartDoctypeDeclHandler(expat) { context, _, _, _, hasInternalSubset in
            if hasInternalSubset != 0 { owner(context)?.refuse("declarations in a DOCTYPE are not allowed") }
        }
    }

    /// Gives libexpat pieces that double in size. Returns whether all was well.
    private func read(_ document: Bytes, from start: Int, after prefix: Bytes) -> Bool {
        var piece = prefix
        var offset = start
        while true {
            let isLast: Int32 = offset >= document.count ? 1 : 0
            let status = piece.withCString { XML_Parse(expat, $0, Int32(clamping: piece.count), isLast) }
            guard status == XML_STATUS_OK, isLast == 0 else { return status == XML_STATUS_OK }
            piece = document.part(from: offset, count: Self.firstPieceSize + offset - start)
            offset += piece.count
        }
    }

    /// `attributes` has names and values in turn, and ends in a null pointer.
    private func startElement(named name: UnsafePointer<CChar>, attributes: UnsafeMutablePointer<UnsafePointer<CChar>?>)
    {
        depth += 1
        if depth > Self.depthLimit { refuse("elements are nested too deeply") }
        var pairs: [(name: Bytes, value: Bytes)] = []
        while let name = attributes[2 * pairs.count], let value = attributes[2 * pairs.count + 1] {
            pairs.append((Self.localName(name), Bytes(cString: value)))
        }
        handle(.start(Self.localName(name), attributes: pairs))
    }

    private static func localName(_ qualified: UnsafePointer<CChar>) -> Bytes {
        let name = Bytes(cString: qualified).lowercasedASCII
        return name.cut(at: ":")?.after ?? name
    }

    private func endElement() {
        depth -= 1
        handle(.end)
    }

    private func refuse(_ cause: String) {
        guard refusal == nil else { return }
        refusal = cause
        let isResumable: XML_Bool = 0
        XML_StopParser(expat, isResumable)
    }
}

/// The parser that a callback's context pointer stands for.
private func owner(_ context: UnsafeMutableRawPointer?) -> XMLParser? {
    context.map { Unmanaged<XMLParser>.fromOpaque($0).takeUnretainedValue() }
}
