import CExpat
import Glibc
import Platform

/// Reports the elements and text of an XML document, through libexpat. It opens no other file or address.
///
/// A small document must not cost much time or memory. So it may declare no entities or default attributes, and its
/// depth and namespaces are limited.
final class XMLParser {
    /// What the parser has come to.
    enum Event {
        /// An element begins. Its name is without prefix or namespace.
        case start(Bytes)
        /// A piece of text, with its references replaced.
        case text(Bytes)
        case end
    }

    /// Where and why a document cannot be read.
    struct Fault: Error {
        let line: Int
        let cause: String
    }

    private static let depthLimit: Int = 100
    /// libexpat copies the namespace into every name that uses it.
    private static let namespaceLengthLimit: Int = 1024
    /// What libexpat puts between a namespace and a local name. No document can hold this character.
    private static let separator: Unicode.Scalar = "\u{1}"

    private let expat: XML_Parser
    private let handle: (Event) -> Void
    private var depth: Int = 0
    /// Why a callback has stopped the parser.
    private var refusal: String?

    /// Any encoding that the document declares is ignored, and blank lines may precede the declaration.
    static func parse(utf8 document: Bytes, handle: @escaping (Event) -> Void) throws(Fault) {
        guard let expat = XML_ParserCreateNS("UTF-8", XML_Char(separator.value)) else {
            throw Fault(line: 1, cause: "out of memory")
        }
        defer { XML_ParserFree(expat) }
        let parser = XMLParser(expat, handle: handle)
        defer { withExtendedLifetime(parser) {} }
        parser.connectContentCallbacks()
        parser.connectGuardCallbacks()

        let text = document.trimmed
        let status = text.withCString { XML_Parse(expat, $0, Int32(clamping: text.count), 1) }
        guard status != XML_STATUS_OK else { return }
        let trimmedLines = document.prefix { $0 <= UInt8(ascii: " ") }.count { $0 == "\n" }
        throw Fault(
            line: trimmedLines + Int(XML_GetCurrentLineNumber(expat)),
            cause: parser.refusal ?? String(cString: XML_ErrorString(XML_GetErrorCode(expat))))
    }

    private init(_ expat: XML_Parser, handle: @escaping (Event) -> Void) {
        self.expat = expat
        self.handle = handle
        XML_SetUserData(expat, Unmanaged.passUnretained(self).toOpaque())
    }

    private func connectContentCallbacks() {
        XML_SetStartElementHandler(expat) { context, name, _ in
            if let name { owner(context)?.startElement(named: Bytes(cString: name)) }
        }
        XML_SetEndElementHandler(expat) { context, _ in owner(context)?.endElement() }
        XML_SetCharacterDataHandler(expat) { context, text, length in
            owner(context)?.handle(.text(Bytes(Array(UnsafeRawBufferPointer(start: text, count: Int(length))))))
        }
    }

    private func connectGuardCallbacks() {
        XML_SetStartDoctypeDeclHandler(expat) { context, _, _, _, hasInternalSubset in
            if hasInternalSubset != 0 { owner(context)?.refuse("declarations in a DOCTYPE are not allowed") }
        }
        // Where a DOCTYPE names another file, libexpat would leave an unknown entity out of the text.
        XML_SetSkippedEntityHandler(expat) { context, _, _ in owner(context)?.refuse("undefined entity") }
        XML_SetStartNamespaceDeclHandler(expat) { context, _, namespace in
            guard let namespace, strlen(namespace) > XMLParser.namespaceLengthLimit else { return }
            owner(context)?.refuse("a namespace is too long")
        }
    }

    private func startElement(named name: Bytes) {
        depth += 1
        if depth > Self.depthLimit { refuse("elements are nested too deeply") }
        handle(.start(name.cut(at: Self.separator)?.after ?? name))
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
