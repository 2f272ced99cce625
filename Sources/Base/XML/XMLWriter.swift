import CXML
import Platform

/// Writes an XML document piece by piece, through libxml2. An element's attributes come before its content.
/// Texts must be UTF-8, and hold only characters that XML allows.
public final class XMLWriter {
    /// libxml2 cannot be loaded.
    public struct NotInstalled: Error, CustomStringConvertible {
        public var description: String { "the server lacks libxml2, so it answers only in JSON" }
    }

    /// The functions of libxml2. Safe to share: the table is written only once.
    private struct Library: @unchecked Sendable {
        let call: XMLFunctions
    }

    /// What the library has put out.
    private final class Output {
        var bytes: Bytes = Bytes()
    }

    private static let library: Library? = {
        var table = XMLFunctions()
        guard let cause = xml_load(&table) else { return Library(call: table) }
        Log.warning("libxml2 is missing, so apps that ask for XML get no answer: \(String(cString: cause))")
        return nil
    }()

    private let call: XMLFunctions
    private let output: Output = Output()
    private var writer: xmlTextWriterPtr?
    /// The latest text, with a zero after it.
    private var terminated: ByteBuffer = ByteBuffer()

    public init() throws {
        guard let library = Self.library else { throw NotInstalled() }
        call = library.call
        let append: xmlOutputWriteCallback = { context, start, count in
            guard let context else { return -1 }
            let output = Unmanaged<Output>.fromOpaque(context).takeUnretainedValue()
            output.bytes.array += UnsafeRawBufferPointer(start: start, count: Int(count))
            return count
        }
        let sink = call.xmlOutputBufferCreateIO(append, nil, Unmanaged.passUnretained(output).toOpaque(), nil)
        writer = call.xmlNewTextWriter(sink)
        _ = call.xmlTextWriterStartDocument(writer, nil, "UTF-8", nil)
    }

    deinit { call.xmlFreeTextWriter(writer) }

    public func openElement(_ name: StaticString) { _ = call.xmlTextWriterStartElement(writer, name.utf8Start) }
    public func closeElement() { _ = call.xmlTextWriterEndElement(writer) }

    public func write(attribute name: StaticString, _ text: Span<UInt8>) {
        withTerminated(text) { call.xmlTextWriterWriteAttribute(writer, name.utf8Start, $0) }
    }

    public func write(content text: Span<UInt8>) { withTerminated(text) { call.xmlTextWriterWriteString(writer, $0) } }

    /// What has been written since the last call.
    public func takeOutput() -> Bytes {
        _ = call.xmlTextWriterFlush(writer)
        return exchange(&output.bytes, with: Bytes())
    }

    private func withTerminated(_ text: Span<UInt8>, _ write: (UnsafePointer<UInt8>?) -> Int32) {
        terminated.truncate(to: 0)
        terminated.append(text)
        terminated.append(ascii: "\0")
        terminated.withSpan { $0.withUnsafeBufferPointer { _ = write($0.baseAddress) } }
    }
}
