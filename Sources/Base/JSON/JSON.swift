import Platform

/// A small JSON document. Its texts must be UTF-8.
public indirect enum JSON: Sendable {
    case text(Bytes)
    case integer(Int)
    case flag(Bool)
    case array([JSON])
    /// Members without a value are left out.
    case object([(String, JSON?)])

    public var encoded: Bytes {
        let writer = JSONWriter()
        write(to: writer)
        return writer.takeOutput()
    }

    private func write(to writer: JSONWriter) {
        switch self {
        case .text(let text):
            let bytes = text.array
            writer.write(bytes.span)
        case .integer(let number):
            let digits = Array(String(number).utf8)
            writer.write(number: digits.span)
        case .flag(let flag): writer.write(flag)
        case .array(let items):
            writer.openArray()
            for item in items { item.write(to: writer) }
            writer.closeArray()
        case .object(let members):
            writer.openObject()
            for case (let name, let value?) in members {
                let key = Array(name.utf8)
                writer.write(key.span)
                value.write(to: writer)
            }
            writer.closeObject()
        }
    }
}
