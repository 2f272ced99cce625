import CXML
import Platform

/// Writes an XML document piece by piece, through libxml2. An element's attributes come before its content.
/// Texts must be UTF-8, and hold only characters that XML allows.
public final class XMLWriter {
    /// What the library has put out.
    private final class Output {
        var bytes: Bytes = Bytes()
    }

    /// libxml2 must be set up once, before two threads use it.
    private static let prepared: Void = xmlInitParser()

    private let output: Output = Output()
    private var writer: xmlTextWriterPtr?
    /// The latest text, with a zero after it.
    private var terminated: ByteBuffer = ByteBuffer()

    public init() {
        Self.prepared
        let append: xmlOutputWriteCallback = { context, start, count in
            guard let context else { return -1 }
            let output = Unmanaged<Output>.fromOpaque(context).takeUnretainedValue()
            output.bytes.array += UnsafeRawBufferPointer(start: start, count: Int(count))
            return count
        }
        let sink = xmlOutputBufferCreateIO(append, nil, Unmanaged.passUnretained(output).toOpaque(), nil)
        writer = xmlNewTextWriter(sink)
        xmlTextWriterStartDocument(writer, nil, "UTF-8", nil)
    }

    deinit { xmlFreeTextWriter(writer) }

    public func openElement(_ name: StaticString) { xmlTextWriterStartElement(writer, name.utf8Start) }
    public func closeElement() { xmlTextWriterEndElement(writer) }

    public func write(attribute name: StaticString, _ text: Span<UInt8>) {
        withTerminated(text) { xmlTextWriterWriteAttribute(writer, name.utf8Start, $0) }
    }

    public func write(content text: Span<UInt8>) { withTerminated(text) { xmlTextWriterWriteString(writer, $0) } }

    /// What has been written since the last call.
    public func takeOutput() -> Bytes {
        xmlTextWriterFlush(writer)
        return exchange(&output.bytes, with: Bytes())
    }

    private func withTerminated(_ text: Span<UInt8>, _ write: (UnsafePointer<UInt8>?) -> Int32) {
        terminated.truncate(to: 0)
        terminated.append(text)
        terminated.append(ascii: "\0")
        terminated.withSpan { $0.withUnsafeBufferPointer { _ = write($0.baseAddress) } }
    }
}
